#include "cli/commands/sessions/sandbox_ending.h"

static bool run(struct invocation *invocation, struct error *error)
{
	return sandbox_ending_run(invocation, SANDBOX_REMOVE, error);
}

const struct command command_rm = {
	.name = "rm",
	.operands = "SANDBOX...",
	.summary = "Remove a sandbox and its files",
	.details = "It says what will be lost, and asks first. A folder given with --dir is kept.\n"
		   "\n"
		   "  dunemux rm web\n"
		   "  dunemux rm 'class-*' --yes\n",
	.flags = sandbox_ending_flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
