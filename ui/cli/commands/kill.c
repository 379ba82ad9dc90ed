#include "cli/lookup.h"
#include "client/manage.h"

static bool run(struct invocation *invocation, struct error *error)
{
	struct found_job job = {0};
	if (!lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	struct outcome outcome = {0};
	client_end_job(invocation->client, invocation->scope, &job.ref, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_kill = {
	.name = "kill",
	.operands = "TARGET",
	.summary = "End a session or process",
	.details = "What it started ends too, by force if asking does not do.\n"
		   "\n"
		   "  dunemux kill web/build\n",
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
