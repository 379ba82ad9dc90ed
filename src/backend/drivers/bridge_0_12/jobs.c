#include <signal.h>
#include <stdio.h>

#include "backend/drivers/bridge/names.h"
#include "backend/drivers/bridge/signals.h"
#include "backend/drivers/bridge/size.h"
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/bridge_0_12/exec.h"
#include "backend/drivers/bridge_0_12/records.h"

enum {
	/* Deleting a session hangs while anything still runs in it. */
	DELETE_TIMEOUT_MS = 3000
};

/* These take the job's id and a signal, and leave the signal and its pid as $1 and $2. */
#define FIND_PID FIND_JOB "set -- \"$1\" \"$(cat \"$job/pid\")\"\n"
#define FIND_RUNNING(kind) \
	FIND_PID "[ ! -e \"$job/exit\" ] || fail $NOT_FOUND 'the " kind " has already ended'\n"

static const char end_script[] =
	FIND_PID "await() { n=0; until [ -e \"$job/exit\" ] || [ $((n += 1)) -gt 40 ]; do sleep "
		 "0.05; done; }\n"
		 "[ ! -e \"$job/exit\" ] || exit 0\n"
		 "kill \"-$1\" \"-$2\"; await\n" KILL_SESSION_SCRIPT "\nawait";

static void return_records(struct call *call, const struct error *failure, json_t *root)
{
	const struct job_list *jobs = records_parse(call, failure, root);
	if (jobs)
		call_return_jobs(call, jobs->items, jobs->count);
}

static void list(struct call *call)
{
	stored_state_load(call, &records_file, return_records);
}

/* NULL, having ended the call, if its job is not among `jobs`, or if that is NULL. */
static struct job *find_job(struct call *call, const struct job_list *jobs)
{
	struct job *job = jobs ? records_find(jobs, call->job.id) : NULL;
	if (jobs && !job)
		call_fail(call, ERROR_NOT_FOUND, "sandbox \"%s\" no longer has this %s",
		          call->sandbox, job_kind_name(call->job.kind));
	return job;
}

static bool deliver_size(struct call *call, struct span line)
{
	char text[32];
	snprintf(text, sizeof(text), "%.*s\n", (int)line.length, line.data);
	struct scope_guard guard;
	scope_guard_begin(&guard, call->scope);
	call_deliver_data(call, span_of(text));
	return scope_guard_end(&guard);
}

/* Short-lived, and left to end by itself: a request to stop it could start a container. */
static void watch_recorded_pid(struct call *call, const struct error *failure, json_t *root)
{
	struct job *job = find_job(call, records_parse(call, failure, root));
	if (!job)
		return;
	const char *arguments[] = {route_format(call, "%d", job->pid), "20", NULL};
	exec_run(call, &(struct exec_request){WATCH_SIZE_SCRIPT, arguments, deliver_size},
	         script_ends_call);
}

static void watch_size(struct call *call)
{
	stored_state_load(call, &records_file, watch_recorded_pid);
}

static void rename_recorded(struct call *call, const struct error *failure, json_t *root)
{
	const struct job_list *jobs = records_parse(call, failure, root);
	struct job *job = find_job(call, jobs);
	if (!job)
		return;
	const char *name = call->state;
	struct error error;
	snprintf(job->name, sizeof(job->name), "%s", name);
	if (names_check_free(jobs, name, job->id, &error))
		records_put(call, job, call_end);
	else
		call_end(call, &error);
}

static void rename_job(struct call *call, const char *name)
{
	call->state = scope_strdup(call->scope, name);
	stored_state_load(call, &records_file, rename_recorded);
}

static void run_on_job(struct call *call, const char *script, int signal, script_handler *next)
{
	const char *arguments[] = {call->job.id, route_format(call, "%d", signal), NULL};
	exec_run(call, &(struct exec_request){script, arguments}, next);
}

static void signal_job(struct call *call, int signal)
{
	run_on_job(call,
	           call->job.kind == JOB_SESSION ? FIND_RUNNING("session") SIGNAL_FOREGROUND_SCRIPT
	                                         : FIND_RUNNING("process") "kill \"-$1\" \"-$2\"",
	           signal, script_ends_call);
}

static void signal_pid(struct call *call, int pid, int signal)
{
	const char *arguments[] = {route_format(call, "%d", signal), route_format(call, "%d", pid),
	                           NULL};
	exec_run(call, &(struct exec_request){SIGNAL_PID_SCRIPT, arguments}, script_ends_call);
}

static void forget(struct call *call, const struct reply *reply)
{
	records_drop(call, call->job.id, call_end);
}

static void on_ended(void *context, const struct error *error)
{
	struct call *call = context;
	if (error && error->kind != ERROR_NOT_FOUND && error->kind != ERROR_STOPPED) {
		call_end(call, error);
	} else if (error || call->job.kind == JOB_PROCESS) {
		forget(call, NULL);
	} else {
		struct request request = {
			.method = "DELETE",
			.route =
				route_format(call, "/session/%s", route_escape(call, call->job.id)),
			.timeout_ms = DELETE_TIMEOUT_MS,
			.may_fail = true,
		};
		request_send(call, &request, forget);
	}
}

static void end(struct call *call)
{
	struct call *step = call_begin(call->backend, call->scope, call->sandbox, on_ended, call);
	step->job = call->job;
	run_on_job(step, end_script, call->job.kind == JOB_SESSION ? SIGHUP : SIGTERM,
	           script_ends_call);
}

const struct job_operations bridge_0_12_job_operations = {
	.list = list,
	.start = bridge_0_12_start_job,
	.rename = rename_job,
	.end = end,
	.signal = signal_job,
	.signal_pid = signal_pid,
	.watch_size = watch_size,
};

bool bridge_0_12_refuse_passive(struct link *link)
{
	if (!link->options.passive)
		return false;
	struct error error;
	error_set(&error, ERROR_STOPPED,
	          "if sandbox \"%s\" has stopped, connecting starts it, empty",
	          link->call->sandbox);
	link_end(link, LINK_WOULD_WAKE, &error);
	return true;
}

void bridge_0_12_end_with_exit(struct link *link, struct exit_status status)
{
	records_note_exit(link->call, link->options.job.id, status);
	if (link_emit(link, &(struct link_event){.kind = LINK_EXIT, .exit = status}))
		link_end(link, LINK_FINISHED, NULL);
}
