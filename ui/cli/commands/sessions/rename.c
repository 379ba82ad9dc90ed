#include "cli/lookup.h"
#include "client/manage/manage.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[1];
	struct found_job job = {0};
	if (!job_name_check(name, error) ||
	    !lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	struct outcome outcome = {0};
	client_rename_job(invocation->client, invocation->scope, &job.ref, name, outcome_set,
	                  &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_rename = {
	.name = "rename",
	.operands = "TARGET NAME",
	.summary = "Rename a session or process",
	.details = "  dunemux rename web/2 tests\n",
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
