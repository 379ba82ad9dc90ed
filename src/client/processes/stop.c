#include "client/processes/stop.h"

#include <signal.h>
#include <stdio.h>

#include "backend/inspect.h"
#include "base/text.h"
#include "base/units.h"
#include "client/core/announcements.h"
#include "client/core/task.h"

static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
/* Few, because on a bridge each look runs a command. */
static const uint64_t waits_ms[] = {100, 400, 1500};

struct stopping {
	struct task task;
	struct stop_request request;
	backend_done *done;
	struct loop_timer *timer;
	size_t signals_sent;
	size_t waits_begun; /* since the last signal */
};

static void report(struct task *task, const struct error *error)
{
	if (task->backend)
		client_announce_change(task->client, &task->sandbox);
	((struct stopping *)task)->done(task->context, error);
}

static void on_signalled(void *context, const struct error *error)
{
	struct stopping *stopping = context;
	/* It may have ended just now, which the next look will show. */
	if (error && error->kind != ERROR_NOT_FOUND) {
		task_end(&stopping->task, error);
		return;
	}
	stopping->waits_begun = 1;
	loop_timer_start(stopping->timer, waits_ms[0]);
}

static void escalate(struct stopping *stopping, const struct process_info *process)
{
	struct task *task = &stopping->task;
	char name[4 * sizeof(process->name)];
	text_copy_printable(name, sizeof(name), span_of(process->name));
	if (stopping->signals_sent == COUNT_OF(signals)) {
		struct error error;
		error_set(&error, ERROR_REMOTE, "%s (%d) has outlasted SIGKILL", name,
		          process->pid);
		error_advise(&error, "stopping the sandbox will end it");
		task_end(&stopping->task, &error);
		return;
	}
	int signal = signals[stopping->signals_sent++];
	backend_signal_pid(task->backend, task->scope, task->sandbox.name, process->pid, signal,
	                   on_signalled, stopping);
	char step[sizeof(name) + 64];
	snprintf(step, sizeof(step), "sending %s to %s (%d)", signal_name(signal), name,
	         process->pid);
	if (stopping->request.progress)
		stopping->request.progress(task->context, step);
}

static void on_process_list(void *context, const struct error *error,
                            const struct process_list *process_list)
{
	struct stopping *stopping = context;
	struct stop_request *request = &stopping->request;
	bool has_begun = stopping->signals_sent > 0;
	if (error) {
		task_end(&stopping->task, has_begun && error->kind == ERROR_STOPPED ? NULL : error);
		return;
	}
	const struct process_info *process = process_list_find(process_list, request->pid);
	if (!process || process->state == 'Z' ||
	    (request->started_ms != 0 && process->started_ms != request->started_ms)) {
		struct error missing;
		error_set(&missing, ERROR_NOT_FOUND, "no process %d is running in %s", request->pid,
		          task_sandbox_text(&stopping->task).text);
		task_end(&stopping->task, has_begun ? NULL : &missing);
		return;
	}
	request->started_ms = process->started_ms;
	if (has_begun && stopping->waits_begun < COUNT_OF(waits_ms))
		loop_timer_start(stopping->timer, waits_ms[stopping->waits_begun++]);
	else
		escalate(stopping, process);
}

static void look(void *context)
{
	struct task *task = context;
	backend_list_processes(task->backend, task->scope, task->sandbox.name,
	                       PROCESS_LIST_EVERYTHING, on_process_list, task);
}

void client_stop_process(struct client *client, struct scope *scope,
                         const struct stop_request *request, backend_done *done, void *context)
{
	struct stopping *stopping = task_create(client, scope, sizeof(*stopping), report, context);
	stopping->request = *request;
	stopping->done = done;
	stopping->timer = loop_timer_create(stopping->task.scope, look, stopping);
	if (task_aim(&stopping->task, request->sandbox.endpoint, request->sandbox.name))
		look(stopping);
}
