#include "cli/lookup.h"
#include "cli/output.h"
#include "client/manage/manage.h"
#include "client/processes/stop.h"

static bool stop_pid(struct invocation *invocation, struct error *error)
{
	struct stop_request request = {.progress = output_warning};
	if (!lookup_pid(invocation, &request.sandbox, &request.pid, error))
		return false;
	struct outcome outcome = {0};
	client_stop_process(invocation->client, invocation->scope, &request, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	if (arguments_has(invocation->arguments, "pid"))
		return stop_pid(invocation, error);
	struct found_job job = {0};
	if (!lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	struct outcome outcome = {0};
	client_end_job(invocation->client, invocation->scope, &job.ref, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag flags[] = {
	{"pid", 0, "N", "stop this process of the sandbox instead: INT, TERM, KILL"},
	{0},
};

const struct command command_kill = {
	.name = "kill",
	.operands = "TARGET",
	.summary = "End a session or process",
	.details = "What it started ends too, by force if asking does not do.\n"
		   "\n"
		   "  dunemux kill web/build\n"
		   "  dunemux kill web --pid 214\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
