#include "client/rewind/record.h"

#include <signal.h>

#include "cli/lookup.h"
#include "cli/output.h"
#include "client/rewind/export.h"
#include "client/rewind/recording.h"

struct recording_run {
	struct outcome outcome;
	struct ref_text target;
	const char *path;
	struct job_recording *recording;
	bool started;
};

static void on_started(void *context)
{
	struct recording_run *run = context;
	run->started = true;
	output_remark("recording %s to %s; Ctrl-C stops", run->target.text, run->path);
}

/* This is how a recording is ended, so it is no failure once there is one. */
static void on_stop(void *context, int number)
{
	struct recording_run *run = context;
	struct error error;
	error_set(&error, ERROR_CANCELLED, "stopped before anything was recorded");
	outcome_set(&run->outcome, run->started ? NULL : &error);
}

static void on_time_up(void *context)
{
	on_stop(context, SIGALRM);
}

static void on_marker(void *context, int number)
{
	struct recording_run *run = context;
	if (!run->outcome.ended)
		job_recording_mark(run->recording, "");
}

static void on_ended(void *context, const struct error *error)
{
	struct recording_run *run = context;
	outcome_set(&run->outcome, error);
}

static bool record(struct invocation *invocation, const struct found_job *job,
                   struct recorder *recorder, uint64_t duration_ms, struct error *error)
{
	struct recording_run run = {
		.outcome = {.on_signal = on_stop, .signal_context = &run},
		.target = found_job_target(job, invocation),
		.path = recorder_path(recorder),
	};
	struct scope *scope = scope_create(invocation->scope);
	run.recording = job_record(invocation->client, scope, &job->ref, recorder, on_started,
	                           on_ended, &run);
	loop_signal_create(scope, SIGUSR1, on_marker, &run);
	if (duration_ms > 0)
		loop_timer_start(loop_timer_create(scope, on_time_up, &run), duration_ms);
	bool recorded = outcome_await(&run.outcome, invocation, error);
	scope_destroy(scope);
	return recorded;
}

struct opening {
	struct outcome outcome;
	struct recorder *recorder;
};

static void on_opened(void *context, const struct error *error, struct recorder *recorder)
{
	struct opening *opening = context;
	opening->recorder = recorder;
	outcome_set(&opening->outcome, error);
}

/* The last events may still be on their way to the disk, and may fail to get there. */
static bool finish_file(struct invocation *invocation, struct recorder *recorder,
                        struct error *error)
{
	struct outcome outcome = {0};
	recorder_flush(recorder, outcome_set, &outcome);
	while (!outcome.ended)
		loop_run_once(invocation->loop);
	if (outcome.error.kind != ERROR_NONE)
		*error = outcome.error;
	return outcome.error.kind == ERROR_NONE;
}

static void on_saved(void *context, const struct error *error, const char *path)
{
	outcome_set(context, error);
}

/* Takes over the recorder. */
static bool save_past(struct invocation *invocation, const struct recording *past,
                      struct recorder *recorder, struct error *error)
{
	struct outcome outcome = {0};
	timeline_export(invocation->scope, past->timeline, recorder, (int64_t)past->started_ms,
	                on_saved, &outcome);
	return outcome_await(&outcome, invocation, error);
}

/* Returns NULL after a failure. */
static struct recorder *open_file(struct invocation *invocation, const struct found_job *job,
                                  struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct ref_text target = found_job_target(job, invocation);
	const char *title = arguments_value(arguments, "title");
	struct opening opening = {0};
	recorder_open(invocation->scope, arguments->operands[1], arguments_has(arguments, "force"),
	              title ? title : target.text, on_opened, &opening);
	if (!outcome_await(&opening.outcome, invocation, error) && error->kind == ERROR_CONFLICT)
		error_advise(error, "give another name, or replace it with --force");
	return opening.recorder;
}

static bool run_command(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct found_job job = {0};
	uint64_t duration_ms = 0;
	if (!arguments_exclusive(arguments, "past", "duration", error) ||
	    !arguments_duration(arguments, "duration", &duration_ms, error) ||
	    !lookup_job(invocation, arguments->operands[0], &job, error))
		return false;
	bool wants_past = arguments_has(arguments, "past");
	struct recording past = {0};
	/* First, so that --force replaces no file with nothing. */
	if (wants_past && !lookup_past(invocation, &job.ref, &past, error))
		return false;
	struct recorder *recorder = open_file(invocation, &job, error);
	bool recorded =
		recorder && (wants_past ? save_past(invocation, &past, recorder, error)
	                                : record(invocation, &job, recorder, duration_ms, error) &&
	                                          finish_file(invocation, recorder, error));
	if (!wants_past)
		recorder_destroy(recorder);
	recording_finish(&past);
	return recorded;
}

static const struct flag flags[] = {
	{"past", 0, NULL, "save what it has shown so far, also after it ended"},
	{"duration", 0, "T", "stop after this long"},
	{"title", 0, "TEXT", "the recording's title (the target)"},
	{"force", 0, NULL, "replace FILE if it exists"},
	{0},
};

const struct command command_record = {
	.name = "record",
	.operands = "TARGET FILE",
	.summary = "Record a session as an asciicast",
	.details = "It starts with the screen as it is, and ends with the session or with Ctrl-C.\n"
		   "It needs no terminal, never resizes the session, and records no keystrokes.\n"
		   "SIGUSR1 sets a marker. FILE may be - for standard output.\n"
		   "\n"
		   "  dunemux record web/agent run.cast &\n"
		   "  dunemux record web/agent night.cast --past\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_command,
};
