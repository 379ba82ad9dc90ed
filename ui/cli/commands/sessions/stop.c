#include "cli/commands/sessions/sandbox_ending.h"

static bool run(struct invocation *invocation, struct error *error)
{
	return sandbox_ending_run(invocation, SANDBOX_STOP, error);
}

const struct command command_stop = {
	.name = "stop",
	.operands = "SANDBOX...",
	.summary = "Stop a sandbox, and all that runs in it",
	.details = "A local sandbox keeps its files. Where they would be lost, it asks first.\n"
		   "\n"
		   "  dunemux stop web\n"
		   "  dunemux stop 'class-*@prod' --yes\n",
	.flags = sandbox_ending_flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
