#include "cli/commands/changes/reporting.h"
#include "cli/output.h"
#include "cli/prompt.h"

/* Returns whether there are any. */
static bool point_out_files_that_run(const struct changes *changes)
{
	bool has_any = false;
	for (size_t i = 0; !changes->is_shared && i < changes->files.count; i++) {
		const struct file_change *file = &changes->files.items[i];
		if (file->runs_unasked)
			output_message("tools may run this without asking you: %s (%s)", file->path,
			               file_change_kind_name(file->kind));
		has_any |= file->runs_unasked;
	}
	return has_any;
}

static bool apply_to_files(struct invocation *invocation, struct error *error)
{
	struct changes_request request = {0};
	struct changes changes = {0};
	if (!await_changes(invocation, &request, &changes, error))
		return false;
	struct strv paths = {0};
	for (size_t i = 0; *request.paths && i < changes.files.count; i++)
		strv_push(&paths, changes.files.items[i].path);

	bool applied = (!*request.paths || paths.count > 0 ||
	                error_set(error, ERROR_NOT_FOUND, "the sandbox has changed nothing at %s",
	                          *request.paths)) &&
	               (!point_out_files_that_run(&changes) ||
	                arguments_has(invocation->arguments, "yes") ||
	                prompt_confirm("Apply these too?", error));
	if (applied) {
		struct merge_outcome merge = {
			.verb = "applied",
			.with_markers = arguments_has(invocation->arguments, "markers")};
		struct change_selection selection = {request.sandbox, changes.from, changes.to,
		                                     strv_items(&paths)};
		client_apply_changes(invocation->client, invocation->scope, &selection,
		                     merge.with_markers, merge_outcome_set, &merge);
		applied = outcome_await(&merge.outcome, invocation, error);
	}
	if (applied && changes.files.count == 0)
		output_remark("no changes");
	strv_finish(&paths);
	changes_finish(&changes);
	return applied;
}

static void describe_branch(const struct branch_result *result)
{
	output_remark("made the branch, with %zu new %s%s", COUNTED(result->commits, "commit"),
	              result->has_uncommitted ? "; the last is the work that was not committed"
	                                      : "");
	for (size_t i = 0; i < result->submodules.count; i++)
		output_remark("made it in the submodule %s too", result->submodules.items[i]);
	if (result->left_out.count > 0)
		output_message("the branch lacks %zu changed %s of another repository, such as %s: "
		               "apply with no --branch brings those",
		               COUNTED(result->left_out.count, "file"), result->left_out.items[0]);
}

static void on_branch(void *context, const struct error *error, const struct branch_result *result)
{
	if (!error)
		describe_branch(result);
	outcome_set(context, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *branch = arguments_value(arguments, "branch");
	if (!branch)
		return apply_to_files(invocation, error);
	if (arguments->operands[1] || arguments_has(arguments, "markers"))
		return error_set(error, ERROR_USAGE,
		                 "--branch takes whole commits, and so no paths or --markers");
	/* Nothing runs from a branch until it is checked out, so those files are only named. */
	struct changes_request request = {0};
	struct changes changes = {0};
	if (!await_changes(invocation, &request, &changes, error))
		return false;
	point_out_files_that_run(&changes);
	changes_finish(&changes);
	struct outcome outcome = {0};
	client_apply_to_branch(invocation->client, invocation->scope, &request.sandbox, branch,
	                       on_branch, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag flags[] = {
	{"branch", 0, "NAME", "bring its commits to this new branch, not to your files"},
	{"markers", 0, NULL, "on a conflict, write conflict markers"},
	{"yes", 'y', NULL, "do not ask about files that tools run unasked"},
	{0},
};

const struct command command_apply = {
	.name = "apply",
	.operands = "SANDBOX [PATH...]",
	.summary = "Bring a copy's changes into your folder",
	.details = "It merges them with your own edits. On a conflict it changes nothing.\n"
		   "\n"
		   "  dunemux apply try-1\n"
		   "  dunemux apply try-1 src/parser.c\n"
		   "  dunemux apply try-1 --branch fix-parser\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
