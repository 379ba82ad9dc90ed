#include <signal.h>
#include <stdio.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/names.h"
#include "backend/drivers/bridge/script.h"
#include "backend/drivers/bridge/script_text.h"
#include "backend/drivers/bridge/signals.h"
#include "backend/drivers/bridge/size.h"
#include "backend/wire/sandbox_api.h"
#include "base/text.h"
#include "loop/scope.h"

enum {
	/* The bridge itself sends SIGKILL after half a second. */
	TERMINATE_TIMEOUT_MS = 3000,
	PROCESS_GRACE_MS = 2000,
};

/* The state of a call that lists, starts or renames jobs. */
struct named_call {
	void (*listed)(struct call *call, struct job_list *jobs);
	json_t *stored;
	const struct job_list *jobs;
	bool has_own_job; /* `call->job` was listed, if only as one that is hidden */
	struct job_options options;
	struct strv argv;
	struct job started;
};

static void release_named_call(void *context)
{
	struct named_call *state = context;
	strv_finish(&state->argv);
	job_finish(&state->started);
}

static struct named_call *named_call_create(struct call *call)
{
	call->state = scope_alloc(call->scope, sizeof(struct named_call));
	scope_on_destroy(call->scope, release_named_call, call->state);
	return call->state;
}

static void on_listed(struct call *call, struct job_list *jobs)
{
	struct named_call *state = call->state;
	state->jobs = jobs;
	for (size_t i = 0; i < jobs->count; i++)
		state->has_own_job |= text_equals(jobs->items[i].id, call->job.id);
	struct error error;
	if (names_apply(call, state->stored, jobs, &error))
		state->listed(call, jobs);
	else
		call_end(call, &error);
}

static void on_names_loaded(struct call *call, const struct error *error, json_t *stored)
{
	((struct named_call *)call->state)->stored = stored;
	if (error)
		call_end(call, error);
	else
		api_list_jobs(call, on_listed);
}

static void list_with_names(struct call *call,
                            void (*next)(struct call *call, struct job_list *jobs))
{
	((struct named_call *)call->state)->listed = next;
	stored_state_load(call, &remembered_file, on_names_loaded);
}

static void return_list(struct call *call, struct job_list *jobs)
{
	call_return_jobs(call, jobs->items, jobs->count);
}

static void list(struct call *call)
{
	named_call_create(call);
	list_with_names(call, return_list);
}

static void return_started(struct call *call, const struct error *failure)
{
	const struct job *job = &((struct named_call *)call->state)->started;
	if (!failure) {
		call_return_job(call, job);
		return;
	}
	struct error error = *failure;
	error_wrap(&error, "%s %s has started, but its name cannot be kept",
	           job_kind_name(job->kind), job->id);
	call_end(call, &error);
}

static void name_new_job(struct call *call, struct job *started)
{
	struct named_call *state = call->state;
	struct job *job = &state->started;
	job_copy(job, started);
	if (state->options.name) {
		snprintf(job->name, sizeof(job->name), "%s", state->options.name);
		names_set(call, job->id, job->name, return_started);
	} else if (job->kind == JOB_SESSION) {
		names_give_number(call, state->stored, state->jobs, job, return_started);
	} else if (!state->options.writer && !state->options.owner) {
		names_note_detached(call, job->id, return_started);
	} else {
		return_started(call, NULL);
	}
}

static void start_if_name_is_free(struct call *call, struct job_list *jobs)
{
	const struct job_options *options = &((struct named_call *)call->state)->options;
	struct error error;
	if (!options->name || names_check_free(jobs, options->name, NULL, &error))
		api_start_job(call, options, name_new_job);
	else
		call_end(call, &error);
}

static void start_prepared(struct call *call)
{
	const struct job_options *options = &((struct named_call *)call->state)->options;
	if (options->kind == JOB_PROCESS && !options->name)
		api_start_job(call, options, name_new_job);
	else
		list_with_names(call, start_if_name_is_free);
}

static void start(struct call *call, const struct job_options *options)
{
	struct named_call *state = named_call_create(call);
	state->options = *options;
	if (options->input_file) {
		script_wrap_for_input(options, &state->argv);
		state->options.argv = strv_items(&state->argv);
	}
	if (options->owner)
		start_prepared(call);
	else
		bridge_restore_buckets(call, start_prepared);
}

static void rename_if_free(struct call *call, struct job_list *jobs)
{
	const struct named_call *state = call->state;
	struct error error;
	if (!state->has_own_job)
		api_end_job_missing(call);
	else if (names_check_free(jobs, state->options.name, call->job.id, &error))
		names_set(call, call->job.id, state->options.name, call_end);
	else
		call_end(call, &error);
}

static void rename_job(struct call *call, const char *name)
{
	named_call_create(call)->options.name = name;
	list_with_names(call, rename_if_free);
}

struct signal_order {
	int pid;
	int signal;
};

static void keep_order(struct call *call, int pid, int signal)
{
	call->state =
		call_keep(call, &(struct signal_order){pid, signal}, sizeof(struct signal_order));
}

static struct signal_order *order_of(const struct call *call)
{
	return call->state;
}

static void run_signal_script(struct call *call, const char *script, int pid, script_handler *next)
{
	const char *arguments[] = {route_format(call, "%d", order_of(call)->signal),
	                           route_format(call, "%d", pid), NULL};
	script_run(call, &(struct script_request){.script = script, .arguments = arguments}, next);
}

/* The bridge's own `interrupt` goes to the shell, and not to what runs under it. */
static void signal_running(struct call *call, struct job *job)
{
	if (job->kind == JOB_PROCESS)
		api_send_signal(call, "/kill", order_of(call)->signal, reply_ends_call);
	else if (job->pid > 0)
		run_signal_script(call, SIGNAL_FOREGROUND_SCRIPT, job->pid, script_ends_call);
	else
		call_fail(call, ERROR_PROTOCOL, "the bridge did not tell the session's pid");
}

static void signal_job(struct call *call, int signal)
{
	keep_order(call, 0, signal);
	api_get_running_job(call, signal_running);
}

static void run_pid_script(struct call *call)
{
	run_signal_script(call, SIGNAL_PID_SCRIPT, order_of(call)->pid, script_ends_call);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	keep_order(call, pid, signal);
	api_require_running(call, run_pid_script);
}

static void hide_after_script(struct call *call, struct span output)
{
	names_hide(call);
}

/* While a background job holds the terminal, `terminate` neither ends that job nor returns. */
static void on_terminated(struct call *call, const struct reply *reply)
{
	if (!reply->error)
		names_hide(call);
	else if (reply->error->kind == ERROR_TIMEOUT && order_of(call)->pid > 1)
		run_signal_script(call, KILL_SESSION_SCRIPT, order_of(call)->pid,
		                  hide_after_script);
	else
		call_end(call, reply->error);
}

static void ignore_output(struct call *call, struct span bytes)
{
}

static void on_awaited(struct call *call, const struct reply *reply);

/* A followed log ends when its process does. */
static void await_process(struct call *call, const struct reply *reply)
{
	struct request request = {
		.route = route_of_job(call, "/logs?replay=false&follow=true"),
		.timeout_ms = PROCESS_GRACE_MS,
		.may_fail = true,
		.data = ignore_output,
	};
	request_send(call, &request, on_awaited);
}

static void on_awaited(struct call *call, const struct reply *reply)
{
	if (!reply->error || order_of(call)->signal == SIGKILL) {
		names_hide(call);
		return;
	}
	order_of(call)->signal = SIGKILL;
	api_send_signal(call, "/kill", SIGKILL, await_process);
}

static void end_known(struct call *call, struct job *job)
{
	keep_order(call, job->pid, SIGTERM);
	if (job->exited) {
		names_hide(call);
	} else if (job->kind == JOB_PROCESS) {
		api_send_signal(call, "/kill", SIGTERM, await_process);
	} else {
		struct request request = {
			.method = "POST",
			.route = route_of_job(call, "/terminate"),
			.timeout_ms = TERMINATE_TIMEOUT_MS,
			.may_fail = true,
		};
		request_send(call, &request, on_terminated);
	}
}

static void end(struct call *call)
{
	api_get_job(call, end_known);
}

/* It ends within the hour, so that a client that was killed does not leave it for good. */
static void watch_running(struct call *call, struct job *session)
{
	const char *arguments[] = {route_format(call, "%d", session->pid), "3600", NULL};
	struct script_request request = {WATCH_SIZE_SCRIPT, arguments, .may_be_silent = true,
	                                 .data = call_deliver_data};
	script_run(call, &request, script_ends_call);
}

static void watch_size(struct call *call)
{
	api_get_running_job(call, watch_running);
}

const struct job_operations bridge_job_operations = {
	.list = list,
	.start = start,
	.rename = rename_job,
	.end = end,
	.signal = signal_job,
	.signal_pid = signal_pid,
	.watch_size = watch_size,
};
