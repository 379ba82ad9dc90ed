#include "client/rewind/record.h"

#include <stdlib.h>

#include "base/clock.h"
#include "client/script/observer.h"

enum {
	CATCH_UP_CHECK_MS = 10
};

struct job_recording {
	struct observer observer;
	struct recorder *recorder;
	struct loop_timer *catch_up_timer;
	bool begun;
	void (*started)(void *context);
	backend_done *done;
};

static int64_t now(const struct job_recording *recording)
{
	return (int64_t)loop_now(client_loop(recording->observer.task.client));
}

static void report(struct task *task, const struct error *error)
{
	((struct job_recording *)task)->done(task->context, error);
}

/* What was replayed until now is not recorded, but for the screen that it left. */
static void begin(struct job_recording *recording)
{
	const struct terminal *terminal = recording->observer.terminal;
	if (recording->begun)
		return;
	recording->begun = true;
	recorder_begin(recording->recorder, terminal_cols(terminal), terminal_rows(terminal),
	               now(recording), clock_wall_ms());
	recorder_paint(recording->recorder, terminal, now(recording));
	recording->started(recording->observer.task.context);
}

static void follow_size(struct job_recording *recording)
{
	const struct terminal *terminal = recording->observer.terminal;
	recorder_resize(recording->recorder, terminal_cols(terminal), terminal_rows(terminal),
	                now(recording));
}

static void on_write_failed(void *task, const struct error *error)
{
	task_end(task, error);
}

/* Holds the program back while the file, which may be a pipe, is slower than the output. */
static void keep_pace(void *context)
{
	struct job_recording *recording = context;
	bool behind = recorder_is_behind(recording->recorder);
	stream_pause(recording->observer.stream, behind);
	if (behind)
		loop_timer_start(recording->catch_up_timer, CATCH_UP_CHECK_MS);
}

static void on_write(struct observer *observer, const struct stream_output *output)
{
	struct job_recording *recording = (struct job_recording *)observer;
	if (!output->replayed)
		begin(recording);
	if (!recording->begun) {
		terminal_write(observer->terminal, output->bytes);
		return;
	}
	follow_size(recording);
	recorder_output(recording->recorder, output->bytes, now(recording));
	keep_pace(recording);
}

static void on_gap(struct observer *observer, enum stream_gap gap)
{
	struct job_recording *recording = (struct job_recording *)observer;
	if (!recording->begun)
		return;
	char *label = xasprintf("gap: %s", stream_gap_text(gap));
	job_recording_mark(recording, label);
	free(label);
	/* In both cases the whole screen is about to be painted again. */
	if (gap == STREAM_GAP_RESTART || (stream_status(observer->stream)->can.restore_screen &&
	                                  observer->job.kind == JOB_SESSION))
		recorder_reset(recording->recorder, now(recording));
	else
		recorder_output(recording->recorder, span_of("\030"), now(recording));
}

static void on_status(struct observer *observer, const struct stream_status *status)
{
	struct job_recording *recording = (struct job_recording *)observer;
	bool over = stream_state_is_final(status->state);
	if (!status->caught_up && !over)
		return;
	begin(recording);
	follow_size(recording);
	if (over)
		task_end(&observer->task, NULL);
}

struct job_recording *job_record(struct client *client, struct scope *scope,
                                 const struct job_ref *job, struct recorder *recorder,
                                 void (*started)(void *context), backend_done *done, void *context)
{
	static const struct observer_type type = {
		.needs_size = true,
		.patient = true,
		.keeps_up = true,
		.status = on_status,
		.write = on_write,
		.gap = on_gap,
	};
	struct job_recording *recording =
		task_create(client, scope, sizeof(*recording), report, context);
	recording->recorder = recorder;
	recording->started = started;
	recording->done = done;
	recording->catch_up_timer =
		loop_timer_create(recording->observer.task.scope, keep_pace, recording);
	recorder_on_failure(recorder, recording->observer.task.scope, on_write_failed, recording);
	observer_start(&recording->observer, &type, job);
	return recording;
}

void job_recording_mark(struct job_recording *recording, const char *label)
{
	if (recording->begun)
		recorder_mark(recording->recorder, span_of(label), now(recording));
}
