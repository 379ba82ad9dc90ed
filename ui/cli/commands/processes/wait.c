#include "cli/lookup.h"
#include "cli/output.h"
#include "client/monitor/fleet.h"
#include "client/script/script.h"
#include "search/search.h"

struct ending {
	struct outcome outcome;
	struct exit_status status;
};

static void on_held(void *context, const struct error *error, struct exit_status status)
{
	struct ending *ending = context;
	ending->status = status;
	outcome_set(&ending->outcome, error);
}

static void release_search(void *context)
{
	search_destroy(context);
}

static bool read_condition(struct invocation *invocation, struct condition *condition,
                           struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *pattern = arguments_value(arguments, "text");
	if ((pattern != NULL) + arguments_has(arguments, "idle") +
	            arguments_has(arguments, "exit") + arguments_has(arguments, "attention") !=
	    1)
		return error_set(error, ERROR_USAGE,
		                 "wait needs one of --text, --idle, --attention and --exit");
	condition->in_history = arguments_has(arguments, "history");
	if (!pattern && condition->in_history)
		return error_set(error, ERROR_USAGE, "--history goes with --text");
	if (!pattern)
		return arguments_duration(arguments, "idle", &condition->idle_ms, error);
	condition->text = search_create(pattern, SEARCH_REGEX, error);
	scope_on_destroy(invocation->scope, release_search, condition->text);
	return condition->text != NULL;
}

struct attention_wait {
	struct outcome outcome;
	struct job_ref job;
	bool is_listed;
};

static void on_event(void *context, const struct fleet_event *event)
{
	struct attention_wait *wait = context;
	bool is_ours = job_ref_equals(&event->subject, &wait->job);
	bool has_ended = (is_ours && event->type == FLEET_EXITED) ||
	                 (event->type == FLEET_LISTED && !wait->is_listed);
	wait->is_listed |= is_ours;
	if (wait->outcome.ended)
		return;
	if (event->type == FLEET_TROUBLE && event->error && fleet_trouble_is_final(event->error)) {
		outcome_set(&wait->outcome, event->error);
	} else if (has_ended || (is_ours && event->attention.reason[0])) {
		output_line("%s", event->attention.reason[0] ? event->attention.reason : "ended");
		outcome_set(&wait->outcome, NULL);
	}
}

static bool wait_for_attention(struct invocation *invocation, const struct found_job *job,
                               struct error *error)
{
	struct attention_wait wait = {.job = job->ref};
	fleet_add_sandbox(
		fleet_create(invocation->client, invocation->scope, true, on_event, &wait),
		&job->ref.sandbox);
	return outcome_await(&wait.outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct condition condition = {.warn = output_warning};
	uint64_t timeout_ms = 0;
	if (!read_condition(invocation, &condition, error) ||
	    !arguments_duration(arguments, "timeout", &timeout_ms, error))
		return false;
	if (timeout_ms > 0)
		outcome_set_deadline(invocation, timeout_ms);

	struct found_job job = {0};
	struct ending ending = {0};
	if (!lookup_job(invocation, arguments->operands[0], &job, error))
		return false;
	if (arguments_has(arguments, "attention"))
		return wait_for_attention(invocation, &job, error);
	if (arguments_has(arguments, "exit") && job.was_cut_off) {
		struct ref_text target = found_job_target(&job, invocation);
		error_set(error, ERROR_STOPPED,
		          "%s has no exit status: it ran until its sandbox stopped", target.text);
		return error_advise(error, "see how far it came with: dunemux play %s",
		                    target.text);
	}
	script_wait(invocation->client, invocation->scope, &job.ref, &condition, on_held, &ending);
	return outcome_await(&ending.outcome, invocation, error) &&
	       (!arguments_has(arguments, "exit") ||
	        invocation_adopt_status(invocation, ending.status, error));
}

static const struct flag flags[] = {
	{"text", 0, "REGEX", "until a line on the screen matches, now or later"},
	{"history", 0, NULL, "with --text: or a line that has scrolled off it already"},
	{"idle", 0, "TIME", "until it has printed nothing for this long"},
	{"attention", 0, NULL, "until it needs attention or ends, and then print why"},
	{"exit", 0, NULL, "until it ends, and then exit with its status"},
	{"timeout", 0, "TIME", "give up after this long, and exit with 124"},
	{0},
};

const struct command command_wait = {
	.name = "wait",
	.operands = "TARGET",
	.summary = "Wait for text, silence, attention or an exit",
	.details = "REGEX is POSIX extended, with \\d, \\s and \\w. Text counts however briefly it "
		   "is\n"
		   "shown.\n"
		   "\n"
		   "  dunemux wait web/build --text 'passed|failed' --timeout 10m\n"
		   "  dunemux wait web/agent --attention\n",
	.flags = flags,
	.remote_status_flag = "exit",
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
