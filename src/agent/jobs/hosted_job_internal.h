/* What the three parts of a hosted job ask of each other. */
#pragma once

#include "agent/jobs/hosted_job.h"

static inline bool is_session(const struct hosted_job *hosted)
{
	return hosted->job.kind == JOB_SESSION;
}

/* hosted_job.c: its start and its end. Both mark it as exited, and call its waiters. */
void hosted_job_conclude(struct hosted_job *hosted);
void hosted_job_fail_to_start(struct hosted_job *hosted, const struct error *error);

/* job_io.c. It takes over the child's descriptors. */
void job_io_open(struct hosted_job *hosted, const struct spawned *child);
/* Writes the input that waits, and decides what to watch for next. `context` is the job. */
void job_io_regulate(void *context);
/* Reads the output that is there now, even if a slow client holds the job back. */
void job_io_drain(struct hosted_job *hosted);
bool job_io_output_has_ended(const struct hosted_job *hosted);
/* Closes a session's terminal, or a process's input. */
void job_io_hang_up(struct hosted_job *hosted);
void job_io_close(struct hosted_job *hosted);

/* job_signals.c */
void job_signals_init(struct hosted_job *hosted);
void job_signals_finish(struct hosted_job *hosted);
/* From now on the job can be signalled, and its timeout runs. */
void job_signals_start(struct hosted_job *hosted, const struct spawned *child);
/* In a moment, tells clients which process keeps the output of a reaped job open. */
void job_signals_name_writer_later(struct hosted_job *hosted);
