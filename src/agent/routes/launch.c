/* Starting a session or a process. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "agent/files/workspace.h"
#include "agent/routes/routes.h"
#include "feed/subscriber.h"
#include "proto/frame.h"
#include "term/wire_colors.h"

enum {
	DEFAULT_COLS = 80,
	DEFAULT_ROWS = 24,
	DEFAULT_SCROLLBACK = 10000,
	MAX_SCROLLBACK = 1000000,
};

struct launch {
	struct hosted_job_options options;
	struct strv argv;
	struct strv environment;
	const char *cwd;
	const char *name;
	struct frame_colors colors;
};

/* Leaves `text` as it is if the field is absent. */
static bool read_string(const struct route_call *call, const char *name, const char **text)
{
	const json_t *value = json_object_get(call->body, name);
	if (!value || json_is_null(value))
		return true;
	*text = json_string_value(value);
	return *text ||
	       reply_error(call->exchange, 400, "invalid_request", "%s must be a string", name);
}

static bool read_command(const struct route_call *call, struct launch *launch)
{
	if (!json_get_strings(call->body, "argv", &launch->argv) || launch->argv.count == 0)
		return reply_invalid(call->exchange, "argv must be a non-empty string array");
	launch->options.spawn.argv = strv_items(&launch->argv);
	return true;
}

static bool read_environment(const struct route_call *call, struct launch *launch)
{
	json_t *variables = json_object_get(call->body, "env");
	bool valid = !variables || json_is_null(variables) || json_is_object(variables);
	const char *name;
	json_t *value;
	json_object_foreach (variables, name, value) {
		valid = valid && json_is_string(value) && name[0] && !strchr(name, '=');
		if (valid)
			strv_pushf(&launch->environment, "%s=%s", name, json_string_value(value));
	}
	launch->options.spawn.environment = strv_items(&launch->environment);
	return valid || reply_invalid(call->exchange, "env must map variable names to strings");
}

static bool read_session_fields(const struct route_call *call, struct hosted_job_options *options)
{
	int64_t cols = DEFAULT_COLS, rows = DEFAULT_ROWS, scrollback = DEFAULT_SCROLLBACK;
	if (!call_body_number(call, "cols", 1, UINT16_MAX, &cols) ||
	    !call_body_number(call, "rows", 1, UINT16_MAX, &rows) ||
	    !call_body_number(call, "scrollback", 0, INT_MAX, &scrollback))
		return false;
	options->spawn.cols = (int)MIN(cols, JOB_MAX_SIZE);
	options->spawn.rows = (int)MIN(rows, JOB_MAX_SIZE);
	options->scrollback = (int)MIN(scrollback, MAX_SCROLLBACK);
	return true;
}

static bool read_process_fields(const struct route_call *call, struct launch *launch)
{
	/* Some 30,000 years, which a timer can still count. */
	const int64_t max_timeout_ms = 1000000000000000;
	int64_t timeout_ms = 0;
	if (!call_body_number(call, "timeout", 0, max_timeout_ms, &timeout_ms))
		return false;
	launch->options.timeout_ms = (uint64_t)timeout_ms;
	launch->options.spawn.wants_stdin = json_get_flag(call->body, "stdin");
	return call->extended || workspace_contains(launch->cwd) ||
	       reply_error(call->exchange, 403, "invalid_request",
	                   "cwd must resolve to a location within " WORKSPACE);
}

static bool read_launch(const struct route_call *call, struct launch *launch)
{
	if (!read_command(call, launch) || !read_environment(call, launch) ||
	    !read_string(call, "cwd", &launch->cwd) || !read_string(call, "name", &launch->name) ||
	    !read_string(call, "client", &launch->options.expected_client))
		return false;
	const char *client = launch->options.expected_client;
	if (client && (!client[0] || strlen(client) > CLIENT_ID_MAX_LENGTH))
		return reply_error(call->exchange, 400, "invalid_request",
		                   "client must have 1 to %d bytes", CLIENT_ID_MAX_LENGTH);
	frame_read_colors(json_object_get(call->body, "colors"), &launch->colors);
	launch->options.colors = &launch->colors;
	launch->options.spawn.cell = wire_cell_size(&launch->colors);
	return call->kind == JOB_SESSION ? read_session_fields(call, &launch->options)
	                                 : read_process_fields(call, launch);
}

static void refuse(const struct route_call *call, const struct error *error)
{
	if (error->kind == ERROR_USAGE)
		reply_invalid(call->exchange, error->cause);
	else if (error->kind == ERROR_CONFLICT)
		reply_error(call->exchange, 409, "conflict", "%s", error->cause);
	else
		reply_error(call->exchange, 502,
		            call->kind == JOB_SESSION ? "exec_transport_error" : "process_error",
		            "%s", error->cause);
}

struct pending_start {
	struct job_waiter waiter;
	struct route_call call; /* with no more than a reply needs */
};

static void on_started(struct job_waiter *waiter, const struct error *failure)
{
	struct pending_start *pending = CONTAINER_OF(waiter, struct pending_start, waiter);
	exchange_hold(pending->call.exchange, NULL, NULL);
	if (failure)
		refuse(&pending->call, failure);
	else
		route_get_jobs(&pending->call);
	free(pending);
}

/* Whoever gave up on a start that hung does not want the program to run later. */
static void on_abandoned(void *context)
{
	struct pending_start *pending = context;
	/* An agent that stops has destroyed its jobs by now, which unlinks their waiters. */
	if (pending->waiter.link.next) {
		list_remove(&pending->waiter.link);
		job_table_forget(&pending->call.agent->jobs, pending->call.hosted);
	}
	free(pending);
}

static void start(const struct route_call *call, struct launch *launch)
{
	char *directory = workspace_resolve(call->agent->workspace, launch->cwd);
	launch->options.spawn.directory = directory;
	struct error error;
	struct hosted_job *hosted =
		job_table_start(&call->agent->jobs, &launch->options, launch->name, &error);
	free(directory);
	if (!hosted) {
		refuse(call, &error);
		return;
	}
	hosted->job.cwd = workspace_resolve(WORKSPACE, launch->cwd);
	static const struct exchange_callbacks callbacks = {.released = on_abandoned};
	struct pending_start *pending = xmalloc(sizeof(*pending));
	*pending = (struct pending_start){
		.waiter.started = on_started,
		.call = {call->agent, call->exchange, call->extended, call->kind, hosted},
	};
	hosted_job_wait(hosted, &pending->waiter);
	exchange_hold(call->exchange, &callbacks, pending);
}

void route_start_job(struct route_call *call)
{
	struct launch launch = {.cwd = ""};
	if (read_launch(call, &launch))
		start(call, &launch);
	strv_finish(&launch.argv);
	strv_finish(&launch.environment);
}
