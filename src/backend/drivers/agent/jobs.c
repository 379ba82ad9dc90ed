#include <inttypes.h>

#include "backend/drivers/agent/driver.h"
#include "backend/wire/sandbox_api.h"

enum {
	REMOTE_FOLLOW_MS = 30000
};

static void return_list(struct call *call, struct job_list *jobs)
{
	call_return_jobs(call, jobs->items, jobs->count);
}

static void list(struct call *call)
{
	if (call->records_folder)
		agent_list_recorded_jobs(call);
	else
		api_list_jobs(call, return_list);
}

static void follow(struct call *call)
{
	struct request request = {
		.route = "/changes",
		.may_be_silent = true,
		.timeout_ms = backend_can(call->backend, IS_NEARBY) ? 0 : REMOTE_FOLLOW_MS,
		.data = call_deliver_data,
	};
	request_send(call, &request, reply_ends_call);
}

static void return_job(struct call *call, struct job *job)
{
	call_return_job(call, job);
}

static void start(struct call *call, const struct job_options *options)
{
	api_start_job(call, options, return_job);
}

static void on_job_changed(struct call *call, const struct reply *reply)
{
	if (reply->status == 404)
		api_end_job_missing(call);
	else
		call_end(call, reply->error);
}

static void rename_job(struct call *call, const char *name)
{
	struct request request = {
		.method = "POST",
		.route = route_of_job(call, "/rename"),
		.json = json_pack("{ss}", "name", name),
		.may_fail = true,
	};
	request_send(call, &request, on_job_changed);
}

static void end(struct call *call)
{
	if (call->records_folder) {
		agent_remove_record(call);
		return;
	}
	struct request request = {
		.method = "DELETE", .route = route_of_job(call, ""), .may_fail = true};
	request_send(call, &request, on_job_changed);
}

static void signal_running(struct call *call, struct job *job)
{
	api_send_signal(call, job->kind == JOB_SESSION ? "/signal" : "/kill", *(int *)call->state,
	                reply_ends_call);
}

static void signal_job(struct call *call, int signal)
{
	call->state = call_keep(call, &signal, sizeof(signal));
	api_get_running_job(call, signal_running);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	struct request request = {
		.method = "POST",
		.route = "/signal",
		.json = json_pack("{sisi}", "pid", pid, "signal", signal),
	};
	request_send(call, &request, reply_ends_call);
}

static void read_past(struct call *call, uint64_t before_ms)
{
	struct request request = {
		.route = route_of_job(call, route_format(call, "/past?before=%" PRIu64, before_ms)),
		.data = call_deliver_data,
	};
	request_send(call, &request, reply_ends_call);
}

const struct job_operations agent_job_operations = {
	.list = list,
	.follow = follow,
	.start = start,
	.rename = rename_job,
	.end = end,
	.signal = signal_job,
	.signal_pid = signal_pid,
	.read_past = read_past,
	.read_record = agent_read_record,
};
