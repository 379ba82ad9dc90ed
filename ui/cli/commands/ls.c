#include <stdlib.h>

#include "base/units.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "client/manage.h"
#include "proto/json.h"

enum {
	SANDBOX_COLUMNS = 4,
	JOB_COLUMNS = 6
};

/* Gathers the sandboxes of one endpoint after another, into `json` if there is one. */
struct sandbox_rows {
	struct outcome outcome;
	const char *endpoint;
	json_t *json;
	struct table table;
	size_t count;
};

static void add_sandbox(struct sandbox_rows *rows, const struct sandbox *sandbox)
{
	static const char *const headings[] = {"SANDBOX", "ENDPOINT", "STATE", "NOTE"};
	const char *state = sandbox_state_name(sandbox->state);
	if (rows->json) {
		json_array_append_new(rows->json,
		                      json_pack("{s:o, s:o, s:s}", "name",
		                                json_lossy_string(sandbox->name), "endpoint",
		                                json_lossy_string(rows->endpoint), "state", state));
		return;
	}
	if (rows->count++ == 0)
		table_add_headings(&rows->table, headings);
	const char *label = sandbox_label(&sandbox->options);
	table_add(&rows->table, EMPHASIS_STRONG, "%s", sandbox->name);
	table_add(&rows->table, EMPHASIS_NONE, "%s", rows->endpoint);
	table_add(&rows->table, sandbox->state == SANDBOX_RUNNING ? EMPHASIS_GOOD : EMPHASIS_FAINT,
	          "%s", state);
	table_add(&rows->table, EMPHASIS_FAINT, "%s", label ? label : "");
}

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *sandboxes,
                         size_t count)
{
	struct sandbox_rows *rows = context;
	for (size_t i = 0; !error && i < count; i++)
		add_sandbox(rows, &sandboxes[i]);
	outcome_set(&rows->outcome, error);
}

static void on_matches(void *context, const struct error *error, const struct sandbox_ref *refs,
                       const struct sandbox *sandboxes, size_t count)
{
	on_sandboxes(context, error, sandboxes, count);
}

/* `pattern` is NULL for every sandbox. */
static bool gather(struct invocation *invocation, struct sandbox_rows *rows, const char *endpoint,
                   const struct target *pattern, struct error *error)
{
	struct backend *backend = client_endpoint(invocation->client, endpoint, error);
	if (!backend)
		return false;
	rows->endpoint = backend_name(backend);
	rows->outcome = (struct outcome){0};
	if (pattern)
		client_resolve_pattern(invocation->client, invocation->scope, pattern, on_matches,
		                       rows);
	else
		client_list_sandboxes(invocation->client, invocation->scope, endpoint, on_sandboxes,
		                      rows);
	return outcome_await(&rows->outcome, invocation, error);
}

/* One endpoint that fails does not hide the others. */
static bool gather_everywhere(struct invocation *invocation, struct sandbox_rows *rows,
                              struct error *error)
{
	for (size_t i = 0; i < client_endpoint_count(invocation->client); i++) {
		const char *endpoint = backend_name(client_endpoint_at(invocation->client, i));
		if (gather(invocation, rows, endpoint, NULL, error))
			continue;
		if (invocation->interruption)
			return false;
		output_error(error);
		invocation->status = STATUS_FAILURE;
	}
	return true;
}

static bool list_sandboxes(struct invocation *invocation, const struct target *pattern,
                           struct error *error)
{
	struct sandbox_rows rows = {
		.json = arguments_has(invocation->arguments, "json") ? json_array() : NULL,
		.table = {.columns = SANDBOX_COLUMNS},
	};
	bool gathered = arguments_has(invocation->arguments, "all")
	                        ? gather_everywhere(invocation, &rows, error)
	                        : gather(invocation, &rows, pattern ? pattern->endpoint : NULL,
	                                 pattern, error);
	table_print(&rows.table);
	if (gathered && rows.json)
		output_json(json_incref(rows.json));
	else if (gathered && rows.count == 0)
		output_remark("no sandboxes yet; start one with: dunemux new NAME");
	json_decref(rows.json);
	return gathered;
}

static json_t *number_if(bool known, int number)
{
	return known ? json_integer(number) : json_null();
}

static json_t *job_as_json(const struct job *job)
{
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
		table_add(table, EMPHASIS_FAINT, "exited");
}

static void add_job(struct table *table, const struct job *job)
{
	table_add(table, EMPHASIS_STRONG, "%s", job->name[0] ? job->name : "-");
	table_add(table, EMPHASIS_NONE, "%s", job_kind_name(job->kind));
	table_add(table, EMPHASIS_FAINT, "%.*s", JOB_ID_MIN_PREFIX, job->id);
	if (job->pid > 0)
		table_add(table, EMPHASIS_NONE, "%d", job->pid);
	else
		table_add(table, EMPHASIS_NONE, "-");
	add_job_state(table, job);
	char *command = strv_join(&job->command, " ");
	table_add(table, EMPHASIS_NONE, "%s", command);
	free(command);
}

static void print_jobs(void *context, const struct error *error, const struct job *jobs,
                       size_t count)
{
	static const char *const headings[] = {"NAME", "KIND", "ID", "PID", "STATE", "COMMAND"};
	if (!error && count == 0) {
		output_remark("that sandbox has no sessions or processes");
	} else if (!error) {
		struct table table = {.columns = JOB_COLUMNS};
		table_add_headings(&table, headings);
		for (size_t i = 0; i < count; i++)
			add_job(&table, &jobs[i]);
		table_print(&table);
	}
	outcome_set(context, error);
}

static void print_jobs_as_json(void *context, const struct error *error, const struct job *jobs,
                               size_t count)
{
	if (!error) {
		json_t *array = json_array();
		for (size_t i = 0; i < count; i++)
			json_array_append_new(array, job_as_json(&jobs[i]));
		output_json(array);
	}
	outcome_set(context, error);
}

static bool list_jobs(struct invocation *invocation, const char *text, struct error *error)
{
	struct sandbox_ref sandbox;
	if (!lookup_sandbox(invocation, text, &sandbox, error))
		return false;
	struct outcome outcome = {0};
	bool as_json = arguments_has(invocation->arguments, "json");
	client_list_jobs(invocation->client, invocation->scope, &sandbox,
	                 as_json ? print_jobs_as_json : print_jobs, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *text = invocation->arguments->operands[0];
	if (!text)
		return list_sandboxes(invocation, NULL, error);
	if (arguments_has(invocation->arguments, "all"))
		return error_set(error, ERROR_USAGE, "--all takes no SANDBOX");
	struct target target;
	if (!target_parse(text, TARGET_WITH_PATTERN, &target, error))
		return false;
	if (target_is_pattern(&target))
		return list_sandboxes(invocation, &target, error);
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
