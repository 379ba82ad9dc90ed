#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"
#include "cli/commands/sessions/sandbox_listing.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "client/attention/attention.h"
#include "client/manage/manage.h"
#include "proto/json.h"

struct listing {
	struct outcome outcome;
	struct client *client;
};

static json_t *number_if(bool known, int number)
{
	return known ? json_integer(number) : json_null();
}

static json_t *job_as_json(struct client *client, const struct job *job)
{
	struct attention attention = attention_of_job(client, job, 0);
	json_t *object = json_object();
	json_object_set_new(object, "kind", json_string(job_kind_name(job->kind)));
	json_object_set_new(object, "id", json_lossy_string(job->id));
	json_object_set_new(object, "name", output_json_text(job->name));
	json_object_set_new(object, "pid", number_if(job->pid > 0, job->pid));
	json_object_set_new(object, "command", json_string_array(strv_items(&job->command)));
	json_object_set_new(object, "state", json_string(job->exited ? "exited" : "running"));
	json_object_set_new(object, "exit_code",
	                    number_if(job->exited && job->exit.code >= 0, job->exit.code));
	json_object_set_new(object, "signal",
	                    number_if(job->exited && job->exit.signal > 0, job->exit.signal));
	json_object_set_new(object, "from_record", json_boolean(job->from_record));
	json_object_set_new(object, "record_error", output_json_text(job->record_error));
	json_object_set_new(object, "attention",
	                    output_json_text(attention_state_name(attention.state)));
	json_object_set_new(
		object, "attention_reason",
		output_json_text(attention.stuck ? ATTENTION_STUCK_TEXT : attention.reason));
	uint64_t age_ms = loop_now(client_loop(client)) - attention.since_ms;
	json_object_set_new(object, "attention_since",
	                    output_json_time(job->exited           ? job->ended_ms
	                                     : job->activity.known ? clock_wall_ms() - age_ms
	                                                           : 0));
	json_object_set_new(object, "stuck", json_boolean(attention.stuck));
	return object;
}

static void add_job_state(struct table *table, const struct job *job)
{
	const char *signal = job->exit.signal > 0 ? signal_name(job->exit.signal) : NULL;
	if (!job->exited)
		table_add(table, EMPHASIS_GOOD, "running");
	else if (signal)
		table_add(table, EMPHASIS_BAD, "exited(%s)", signal);
	else if (job->exit.code >= 0)
		table_add(table, job->exit.code ? EMPHASIS_BAD : EMPHASIS_FAINT, "exited(%d)",
		          job->exit.code);
	else
		table_add(table, EMPHASIS_FAINT, job->from_record ? "stopped" : "exited");
}

static void add_job(struct table *table, struct client *client, const struct job *job)
{
	struct attention attention = attention_of_job(client, job, 0);
	table_add(table, EMPHASIS_STRONG, "%s", job->name[0] ? job->name : "-");
	table_add(table, EMPHASIS_NONE, "%s", job_kind_name(job->kind));
	table_add(table, EMPHASIS_FAINT, "%.*s", JOB_ID_MIN_PREFIX, job->id);
	if (job->pid > 0)
		table_add(table, EMPHASIS_NONE, "%d", job->pid);
	else
		table_add(table, EMPHASIS_NONE, "-");
	if (attention.state == ATTENTION_NEEDED || attention.stuck)
		table_add(table, EMPHASIS_STRONG, "running(%s)",
		          attention.stuck ? "stuck" : "attention");
	else
		add_job_state(table, job);
	char *command = strv_join(&job->command, " ");
	table_add(table, EMPHASIS_NONE, "%s", command);
	free(command);
}

static void print_jobs(void *context, const struct error *error, const struct job *jobs,
                       size_t count)
{
	static const char *const headings[] = {"NAME", "KIND", "ID", "PID", "STATE", "COMMAND"};
	struct listing *listing = context;
	if (!error && count == 0) {
		output_remark("that sandbox has no sessions or processes");
	} else if (!error) {
		struct table table = {.columns = COUNT_OF(headings)};
		table_add_headings(&table, headings);
		for (size_t i = 0; i < count; i++)
			add_job(&table, listing->client, &jobs[i]);
		table_print(&table);
		for (size_t i = 0; i < count; i++)
			if (jobs[i].record_error)
				output_message("%s: %s", job_label(&jobs[i]).text,
				               jobs[i].record_error);
	}
	outcome_set(&listing->outcome, error);
}

static void print_jobs_as_json(void *context, const struct error *error, const struct job *jobs,
                               size_t count)
{
	struct listing *listing = context;
	if (!error) {
		json_t *array = json_array();
		for (size_t i = 0; i < count; i++)
			json_array_append_new(array, job_as_json(listing->client, &jobs[i]));
		output_json(array);
	}
	outcome_set(&listing->outcome, error);
}

static bool list_jobs(struct invocation *invocation, const char *text, struct error *error)
{
	struct sandbox_ref sandbox;
	if (!lookup_sandbox(invocation, text, &sandbox, error))
		return false;
	struct listing listing = {.client = invocation->client};
	bool as_json = arguments_has(invocation->arguments, "json");
	client_list_jobs(invocation->client, invocation->scope, &sandbox,
	                 as_json ? print_jobs_as_json : print_jobs, &listing);
	return outcome_await(&listing.outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *text = invocation->arguments->operands[0];
	if (!text)
		return sandbox_listing_print(invocation, NULL, error);
	if (arguments_has(invocation->arguments, "all"))
		return error_set(error, ERROR_USAGE, "--all takes no SANDBOX");
	struct target target;
	if (lookup_refuse_path(text, "ls", error) ||
	    !target_parse(text, TARGET_WITH_PATTERN, &target, error))
		return false;
	if (target_is_pattern(&target))
		return sandbox_listing_print(invocation, &target, error);
	return list_jobs(invocation, text, error);
}

static const struct flag flags[] = {
	{"all", 'a', NULL, "list the sandboxes of every endpoint"},
	{"json", 0, NULL, "print JSON"},
	{0},
};

const struct command command_ls = {
	.name = "ls",
	.operands = "[SANDBOX]",
	.summary = "List sandboxes, or one sandbox's sessions and processes",
	.details = "A SANDBOX with * is a pattern. Listing never wakes a sandbox.\n"
		   "\n"
		   "  dunemux ls\n"
		   "  dunemux ls 'class-*@prod'\n"
		   "  dunemux ls web --json\n",
	.flags = flags,
	.max_operands = 1,
	.run = run,
};
