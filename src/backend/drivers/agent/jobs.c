#include <inttypes.h>

#include "backend/drivers/agent/driver.h"
#include "backend/wire/links.h"
#include "backend/wire/sandbox_api.h"

static void return_list(struct call *call, struct job_list *jobs)
{
	call_return_jobs(call, jobs->items, jobs->count);
}

static void list(struct call *call)
{
	api_list_jobs(call, return_list);
}

static void return_job(struct call *call, struct job *job)
{
	call_return_jobs(call, job, 1);
}

static void start(struct call *call)
{
	api_start_job(call, return_job);
}

static void on_job_changed(struct call *call, const struct reply *reply)
{
	if (reply->status == 404)
		api_end_job_missing(call);
	else
		call_end(call, reply->error);
}

static void rename_job(struct call *call)
{
	struct request request = {
		.method = "POST",
		.route = route_of_job(call, "/rename"),
		.json = json_pack("{ss}", "name", call->name),
		.may_fail = true,
	};
	request_send(call, &request, on_job_changed);
}

static void end(struct call *call)
{
	struct request request = {
		.method = "DELETE", .route = route_of_job(call, ""), .may_fail = true};
	request_send(call, &request, on_job_changed);
}

static void signal_running(struct call *call, struct job *job)
{
	api_send_signal(call, job->kind == JOB_SESSION ? "/signal" : "/kill", call->signal,
	                reply_ends_call);
}

static void signal_job(struct call *call)
{
	api_get_running_job(call, signal_running);
}

static void signal_pid(struct call *call)
{
	struct request request = {
		.method = "POST",
		.route = "/signal",
		.json = json_pack("{sisi}", "pid", call->pid, "signal", call->signal),
	};
	request_send(call, &request, reply_ends_call);
}

static void read_past(struct call *call)
{
	struct request request = {
		.route = route_of_job(call,
	                              route_format(call, "/past?before=%" PRIu64, call->before_ms)),
		.data = call_deliver_data,
	};
	request_send(call, &request, reply_ends_call);
}

const struct job_operations agent_job_operations = {
	.list = list,
	.start = start,
	.rename = rename_job,
	.end = end,
	.signal = signal_job,
	.signal_pid = signal_pid,
	.prepare_link = terminal_link_prepare,
	.read_past = read_past,
};
