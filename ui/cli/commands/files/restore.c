#include <unistd.h>

#include "cli/commands/files/copying.h"
#include "cli/output.h"
#include "cli/prompt.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *const *operands = invocation->arguments->operands;
	struct place workspace, tar = copying_local_place(operands[1]);
	struct transfer_options options = {
		.archive = true,
		.keep_existing = !arguments_has(invocation->arguments, "yes"),
	};
	if (!copying_check_tar_stream(&tar, STDIN_FILENO, error) ||
	    !copying_find_sandbox(invocation, operands[0], "", &workspace, error))
		return false;
	if (copying_run(invocation, &tar, 1, &workspace, &options, error))
		return true;
	if (!options.keep_existing || error->kind != ERROR_CONFLICT)
		return false;

	output_message("%s", error->cause);
	options.keep_existing = false;
	return prompt_confirm("Overwrite?", error) &&
	       copying_run(invocation, &tar, 1, &workspace, &options, error);
}

static const struct flag flags[] = {
	{"yes", 'y', NULL, "overwrite files without asking"},
	{0},
};

const struct command command_restore = {
	.name = "restore",
	.operands = "SANDBOX FILE",
	.summary = "Unpack a backup into /workspace",
	.details =
		"FILE is any tar, plain or gzipped; \"-\" is standard input. It is checked before\n"
		"anything is written. Files that it does not have are left as they are.\n"
		"\n"
		"  dunemux restore web web.tar\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
