#include "client/script/observer.h"

enum {
	USUAL_COLS = 80,
	USUAL_ROWS = 24,
	/* With the stream's backoff, a few seconds. */
	ATTEMPTS_BEFORE_GIVING_UP = 5,
	/* For attempts that get no answer at all. */
	GIVE_UP_MS = 8000,
	/* For a terminal whose history nobody reads: enough to hold one long line. */
	LEAST_SCROLLBACK = 1000,
};

static void on_output(void *context, const struct stream_output *output)
{
	struct observer *observer = context;
	if (observer->type->write)
		observer->type->write(observer, output);
	else
		terminal_write(observer->terminal, output->bytes);
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct observer *observer = context;
	if (gap == STREAM_GAP_RESTART)
		terminal_restart(observer->terminal);
	if (observer->type->gap)
		observer->type->gap(observer, gap);
}

static void on_size(void *context, int cols, int rows)
{
	struct observer *observer = context;
	terminal_resize(observer->terminal, cols, rows);
}

static void on_screen(void *context, int cols, int rows)
{
	struct observer *observer = context;
	/* A screen brings its own history, so what we had would come twice. */
	terminal_restart(observer->terminal);
	terminal_clear_history(observer->terminal);
	terminal_resize(observer->terminal, cols, rows);
}

static void on_status(void *context, const struct stream_status *status)
{
	struct observer *observer = context;
	bool given_up = status->state == STREAM_RETRYING && !observer->type->patient &&
	                status->attempts >= ATTEMPTS_BEFORE_GIVING_UP;
	if (status->state >= STREAM_DENIED || given_up) {
		struct error error = status->error;
		task_end(&observer->task, &error);
	} else {
		observer->type->status(observer, status);
	}
}

static void on_notice(void *context, enum stream_notice notice)
{
	struct observer *observer = context;
	struct error error;
	error_set(&error, ERROR_NETWORK, "%s", stream_notice_text(notice));
	error_advise(&error, "see what arrived with: dunemux capture");
	task_end(&observer->task, &error);
}

static void on_delivered(void *context)
{
	struct observer *observer = context;
	observer->type->delivered(observer);
}

static void release(void *context)
{
	struct observer *observer = context;
	stream_destroy(observer->stream);
	terminal_destroy(observer->terminal);
}

static void open_stream(struct observer *observer)
{
	static const struct stream_callbacks callbacks = {
		.output = on_output,
		.gap = on_gap,
		.size = on_size,
		.screen = on_screen,
		.status = on_status,
		.notice = on_notice,
		.delivered = on_delivered,
	};
	int scrollback = client_config(observer->task.client)->scrollback;
	observer->terminal = terminal_create(
		USUAL_COLS, USUAL_ROWS,
		scrollback > LEAST_SCROLLBACK ? scrollback : LEAST_SCROLLBACK, NULL, NULL);
	/* With no terminal in between, a process ends its lines with a bare line feed. */
	if (observer->job.kind == JOB_PROCESS)
		terminal_write(observer->terminal, span_of("\033[20h"));
	struct stream_options options = {
		.job = observer->job,
		.give_up_ms = observer->type->patient ? 0 : GIVE_UP_MS,
		.read_only = !observer->type->keeps_up,
		.wants_size = observer->type->needs_size && observer->job.kind == JOB_SESSION,
	};
	observer->stream = stream_open(observer->task.client, &options, &callbacks, observer);
	scope_on_destroy(observer->task.scope, release, observer);
}

void observer_start(struct observer *observer, const struct observer_type *type,
                    const struct job_ref *job)
{
	struct task *task = &observer->task;
	observer->type = type;
	observer->job = *job;
	if (!task_aim(task, job->sandbox.endpoint, job->sandbox.name))
		return;
	if (type->needs_session && job->kind != JOB_SESSION) {
		struct error error;
		error_set(&error, ERROR_UNSUPPORTED, "that is a process, which has no terminal");
		error_advise(&error, "read its output with: dunemux logs");
		task_fail_soon(task, &error);
	} else {
		open_stream(observer);
	}
}
