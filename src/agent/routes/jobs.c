/* Listing, naming, signalling and ending sessions and processes. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/routes/routes.h"
#include "feed/subscriber.h"
#include "server/feed_socket.h"

enum {
	HIGHEST_SIGNAL = 64,
};

struct exit_wait {
	struct job_waiter waiter;
	struct exchange *exchange;
};

void route_rename_job(struct route_call *call)
{
	const char *name = json_get_string(call->body, "name");
	struct error error;
	if (!name)
		reply_invalid(call->exchange, "name must be a string");
	else if (job_table_rename(&call->agent->jobs, call->hosted, name, &error))
		reply_done(call->exchange);
	else if (error.kind == ERROR_CONFLICT)
		reply_error(call->exchange, 409, "conflict", "%s", error.cause);
	else
		reply_invalid(call->exchange, error.cause);
}

void route_connect(struct route_call *call)
{
	struct error error;
	if (!feed_socket_open(call->exchange, call->hosted->feed, &error))
		reply_invalid(call->exchange, error.cause);
}

void route_now(struct route_call *call)
{
	int64_t lifetime_ms = 0;
	if (!call_body_number(call, "lifetime", 0, INT64_MAX, &lifetime_ms))
		return;
	uint64_t start = feed_start_link(call->hosted->feed, (uint64_t)lifetime_ms);
	reply_json(call->exchange, json_pack("{sI}", "position", (json_int_t)start));
}

static void on_exited(struct job_waiter *waiter)
{
	reply_done(CONTAINER_OF(waiter, struct exit_wait, waiter)->exchange);
}

static void end_wait(void *context)
{
	struct exit_wait *wait = context;
	list_remove(&wait->waiter.link);
	free(wait);
}

static void reply_once_exited(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = end_wait};
	if (call->hosted->job.exited) {
		reply_done(call->exchange);
		return;
	}
	struct exit_wait *wait = xmalloc(sizeof(*wait));
	*wait = (struct exit_wait){.waiter.exited = on_exited, .exchange = call->exchange};
	hosted_job_wait(call->hosted, &wait->waiter);
	exchange_hold(call->exchange, &callbacks, wait);
}

void route_terminate(struct route_call *call)
{
	hosted_job_terminate(call->hosted, false);
	reply_once_exited(call);
}

void route_forget_job(struct route_call *call)
{
	job_table_forget(&call->agent->jobs, call->hosted);
	reply_once_exited(call);
}

void route_interrupt(struct route_call *call)
{
	hosted_job_signal(call->hosted, SIGINT);
	reply_done(call->exchange);
}

void route_signal_job(struct route_call *call)
{
	int64_t signal = SIGTERM;
	if (!call_body_number(call, "signal", 1, HIGHEST_SIGNAL, &signal))
		return;
	if (call->kind == JOB_SESSION && call->hosted->job.exited) {
		reply_error(call->exchange, 404, "not_found", "The session has exited");
		return;
	}
	(call->kind == JOB_SESSION ? hosted_job_signal_foreground : hosted_job_signal)(call->hosted,
	                                                                               (int)signal);
	reply_done(call->exchange);
}

void route_signal_pid(struct route_call *call)
{
	int64_t pid = 0, signal = SIGTERM;
	if (!call_body_number(call, "pid", 1, INT_MAX, &pid) ||
	    !call_body_number(call, "signal", 1, HIGHEST_SIGNAL, &signal))
		return;
	char process[32];
	snprintf(process, sizeof(process), "process %d", (int)pid);
	if (pid == 0)
		reply_invalid(call->exchange, "pid is missing");
	else if (pid == getpid())
		reply_error(call->exchange, 409, "conflict",
		            "%s is dunemux-agent, and the whole sandbox would end with it: for "
		            "that, use dunemux stop",
		            process);
	else if (kill((int)pid, (int)signal) == 0)
		reply_done(call->exchange);
	else
		reply_errno(call->exchange, errno, "signal", process);
}
