#include "cli/lookup.h"
#include "cli/passthrough.h"

static bool run(struct invocation *invocation, struct error *error)
{
	struct found_job job = {0};
	if (!lookup_job(invocation, invocation->arguments->operands[0], &job, error))
		return false;
	if (job.ref.kind != JOB_PROCESS) {
		struct ref_text target = found_job_target(&job, invocation);
		error_set(error, ERROR_USAGE, "%s is a session, which has a screen and no log",
		          target.text);
		return error_advise(error, "see it with: dunemux attach --read-only %s",
		                    target.text);
	}
	struct passthrough_options options = {
		.stream = {.job = job.ref,
	                   .read_only = true,
	                   .until_now = !arguments_has(invocation->arguments, "follow")},
	};
	bool shown = passthrough_await(passthrough_open(invocation, &options), error);
	invocation->status = STATUS_SUCCESS;
	return shown;
}

static const struct flag flags[] = {
	{"follow", 'f', NULL, "go on until the process ends"},
	{0},
};

const struct command command_logs = {
	.name = "logs",
	.operands = "TARGET",
	.summary = "Print a process's output",
	.details =
		"Its stdout and stderr come apart, as far back as the endpoint keeps them. A line\n"
		"on stderr says where any is missing.\n"
		"\n"
		"  dunemux logs -f \"$(dunemux exec web -d -- make)\"\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
