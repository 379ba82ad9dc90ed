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

static void return_list(struct call *call, struct job_list *jobs)
{
	struct error error;
	if (names_apply(call, jobs, &error))
		call_return_jobs(call, jobs->items, jobs->count);
	else
		call_end(call, &error);
}

static void list(struct call *call)
{
	api_list_jobs(call, return_list);
}

struct bridge_launch {
	struct job_options options;
	struct strv older_ids;
	const struct job_list *jobs;
	struct strv argv;
};

static void release_launch(void *context)
{
	struct bridge_launch *launch = context;
	strv_finish(&launch->older_ids);
	strv_finish(&launch->argv);
}

static void name_new_job(struct call *call, struct job *job)
{
	const struct bridge_launch *launch = call->state;
	const char *name = launch->options.name;
	struct error error;
	bool named = true;
	if (name) {
		snprintf(job->name, sizeof(job->name), "%s", name);
		named = names_set(call, job->id, name, &error);
	} else if (job->kind == JOB_SESSION) {
		named = names_give_number(call, &launch->older_ids, launch->jobs, job, &error);
	}
	if (named) {
		call_return_job(call, job);
		return;
	}
	error_wrap(&error, "%s %s has started, but its name cannot be kept",
	           job_kind_name(job->kind), job->id);
	call_end(call, &error);
}

static void start_if_name_is_free(struct call *call, struct job_list *jobs)
{
	struct bridge_launch *launch = call->state;
	const char *name = launch->options.name;
	launch->jobs = jobs;
	struct error error;
	if (names_apply(call, jobs, &error) &&
	    (!name || names_check_free(jobs, name, NULL, &error)))
		api_start_job(call, &launch->options, name_new_job);
	else
		call_end(call, &error);
}

static void start(struct call *call, const struct job_options *options)
{
	struct bridge_launch *launch = scope_alloc(call->scope, sizeof(*launch));
	scope_on_destroy(call->scope, release_launch, launch);
	call->state = launch;
	launch->options = *options;
	if (launch->options.input_file) {
		script_wrap_for_input(options, &launch->argv);
		launch->options.argv = strv_items(&launch->argv);
	}
	struct error error;
	if (launch->options.kind == JOB_PROCESS && !launch->options.name)
		api_start_job(call, &launch->options, name_new_job);
	else if (names_list_ids(call, &launch->older_ids, &error))
		api_list_jobs(call, start_if_name_is_free);
	else
		call_end(call, &error);
}

static void rename_if_free(struct call *call, struct job_list *jobs)
{
	const char *name = call->state;
	bool listed = false;
	for (size_t i = 0; i < jobs->count; i++)
		listed = listed || text_equals(jobs->items[i].id, call->job.id);
	if (!listed) {
		api_end_job_missing(call);
		return;
	}
	struct error error;
	bool renamed = names_apply(call, jobs, &error) &&
	               names_check_free(jobs, name, call->job.id, &error) &&
	               names_set(call, call->job.id, name, &error);
	call_end(call, renamed ? NULL : &error);
}

static void rename_job(struct call *call, const char *name)
{
	call->state = scope_strdup(call->scope, name);
	api_list_jobs(call, rename_if_free);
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

static void signal_pid_if_running(struct call *call, bool running)
{
	if (running)
		run_signal_script(call, SIGNAL_PID_SCRIPT, order_of(call)->pid, script_ends_call);
	else
		api_end_stopped(call);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	keep_order(call, pid, signal);
	api_ask_running(call, signal_pid_if_running);
}

static void hide(struct call *call)
{
	struct error error;
	call_end(call, names_hide(call, &error) ? NULL : &error);
}

static void hide_after_script(struct call *call, struct span output)
{
	hide(call);
}

/* While a background job holds the terminal, `terminate` neither ends that job nor returns. */
static void on_terminated(struct call *call, const struct reply *reply)
{
	if (!reply->error)
		hide(call);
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
		hide(call);
		return;
	}
	order_of(call)->signal = SIGKILL;
	api_send_signal(call, "/kill", SIGKILL, await_process);
}

static void end_known(struct call *call, struct job *job)
{
	keep_order(call, job->pid, SIGTERM);
	if (job->exited) {
		hide(call);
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
