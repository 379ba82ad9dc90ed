#include <string.h>

#include "cli/lookup.h"
#include "cli/passthrough.h"
#include "client/core/match.h"
#include "client/manage/manage.h"

struct choice {
	struct found_job *found;
	struct sandbox_ref sandbox;
	const char *where;
};

static void choose_process(void *context, const struct error *failure, const struct job *jobs,
                           size_t count)
{
	struct choice *choice = context;
	/* Sessions come first. */
	for (; count > 0 && jobs->kind == JOB_SESSION; count--)
		jobs++;
	struct error error;
	const struct job *job =
		count > 0 ? match_only_job(jobs, count, choice->where, &error) : NULL;
	if (count == 0) {
		error_set(&error, ERROR_NOT_FOUND, "sandbox \"%s\" has no process", choice->where);
		error_advise(&error, "start one with: dunemux exec %s -d -- COMMAND",
		             choice->where);
	}
	if (!job) {
		outcome_set(&choice->found->outcome, failure ? failure : &error);
		return;
	}
	struct job_ref ref = job_ref_make(&choice->sandbox, JOB_PROCESS, job->id);
	found_job_set(choice->found, NULL, &ref, job);
}

/* A sandbox's sessions have no log, so they do not make a TARGET with no name ambiguous. */
static bool find_job(struct invocation *invocation, struct found_job *found, struct error *error)
{
	struct choice choice = {found, .where = invocation->arguments->operands[0]};
	if (strchr(choice.where, '/'))
		return lookup_job(invocation, choice.where, found, error);
	if (!lookup_sandbox(invocation, choice.where, &choice.sandbox, error))
		return false;
	client_list_jobs(invocation->client, invocation->scope, &choice.sandbox, choose_process,
	                 &choice);
	return outcome_await(&found->outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct found_job job = {0};
	if (!find_job(invocation, &job, error))
		return false;
	if (job.ref.kind != JOB_PROCESS) {
		struct ref_text target = found_job_target(&job, invocation);
		error_set(error, ERROR_USAGE, "%s is a session, which has a screen and no log",
		          target.text);
		return error_advise(error, "see it with: dunemux capture --history %s",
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
