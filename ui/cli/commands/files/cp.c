#include <unistd.h>

#include "base/text.h"
#include "cli/commands/files/copying.h"

static bool is_recursive(const struct arguments *arguments)
{
	return arguments_has(arguments, "recursive") || arguments_has(arguments, "archive");
}

static bool check_operands(const struct arguments *arguments, struct error *error)
{
	size_t last = arguments->operand_count - 1;
	bool to_sandbox = remote_path_is_remote(arguments->operands[last]);
	for (size_t i = 0; i <= last; i++) {
		const char *operand = arguments->operands[i];
		if (!*operand)
			return error_set(error, ERROR_USAGE, "a path cannot be empty");
		if (i == last || remote_path_is_remote(operand))
			continue;
		if (!to_sandbox) {
			error_set(error, ERROR_USAGE, "neither \"%s\" nor \"%s\" is in a sandbox",
			          operand, arguments->operands[last]);
			return error_advise(error, "write a sandbox's path as SANDBOX:PATH, or "
			                           "SANDBOX: for /workspace");
		}
		if (last > 1 && !copying_local_place(operand).path)
			return error_set(error, ERROR_USAGE,
			                 "\"-\" cannot be one of several sources");
	}
	bool filters = arguments_has(arguments, "exclude") || arguments_has(arguments, "gitignore");
	return !filters || is_recursive(arguments) ||
	       error_set(error, ERROR_USAGE, "--exclude and --gitignore need -r");
}

/* Operands in a row often name the same sandbox, which is then looked up once. */
static bool find_places(struct invocation *invocation, struct place *places, struct error *error)
{
	struct target_text previous = {0};
	struct place found = {0};
	for (size_t i = 0; i < invocation->arguments->operand_count; i++) {
		const char *operand = invocation->arguments->operands[i], *path;
		struct target target;
		if (!remote_path_is_remote(operand)) {
			places[i] = copying_local_place(operand);
			continue;
		}
		if (!remote_path_parse(operand, &target, &path, error))
			return false;
		struct target_text sandbox = target_format(&target);
		if (!text_equals(sandbox.text, previous.text) &&
		    !copying_find_sandbox(invocation, sandbox.text, path, &found, error))
			return false;
		previous = sandbox;
		places[i] = (struct place){found.backend, found.sandbox, path};
	}
	return true;
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	size_t count = arguments->operand_count - 1;
	struct place *places = scope_alloc(invocation->scope, (count + 1) * sizeof(*places));
	if (!check_operands(arguments, error) || !find_places(invocation, places, error))
		return false;

	struct transfer_options options = copying_filter_options(invocation);
	options.recursive = is_recursive(arguments);
	options.expands_home = true;
	options.into_directory = count > 1;
	if (options.recursive && count > 1 && !places[count].path)
		return error_set(error, ERROR_USAGE,
		                 "with -r, only one source can go to standard output");
	if (options.recursive && !(copying_check_tar_stream(&places[0], STDIN_FILENO, error) &&
	                           copying_check_tar_stream(&places[count], STDOUT_FILENO, error)))
		return false;
	return copying_run(invocation, places, count, &places[count], &options, error);
}

static const struct flag flags[] = {
	{"recursive", 'r', NULL, "copy directories, sending only what differs"},
	{"recursive", 'R', NULL, "the same"},
	{"archive", 'a', NULL, "the same"},
	{"preserve", 'p', NULL, "changes nothing: modes and times are always kept"},
	{"exclude", 0, "GLOB", "leave out what matches; may be repeated"},
	{"gitignore", 0, NULL, "leave out what git ignores"},
	{0},
};

const struct command command_cp = {
	.name = "cp",
	.operands = "SOURCE... DEST",
	.summary = "Copy files to, from or between sandboxes",
	.details =
		"SANDBOX:PATH is in a sandbox, relative to /workspace. \"-\" is standard input or\n"
		"output, and with -r a tar. Files keep their modes and times, are verified, and\n"
		"get their names only when whole. A copy that broke off resumes if run again.\n"
		"\n"
		"  dunemux cp data.csv web:\n"
		"  dunemux cp -r --gitignore . web:app\n"
		"  dunemux cp web:build.log - | less\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run,
};
