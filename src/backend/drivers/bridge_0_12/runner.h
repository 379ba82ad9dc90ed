/*
 * The script that runs a job, from the job's own folder under JOBS_FOLDER. There it writes `pid`
 * and at last `exit`, and a process's `out` and `err`. It gives a session the controlling terminal
 * that the bridge does not, and ends its output with the exit mark. No I/O.
 */
#pragma once

#include "backend/jobs.h"
#include "base/buffer.h"

#define JOBS_FOLDER "/tmp/dunemux-jobs"
/* Made before the first job, so a sandbox that lacks it afterwards has been restarted. */
#define STARTED_MARKER JOBS_FOLDER "/.started"
/* Such a job is not recorded, and its folder goes once its output has been read. */
#define SCRIPT_ID_PREFIX "helper-"

/* `options` have an argv and an absolute directory. `id` needs no quoting. */
void runner_write(struct buffer *out, const char *id, const struct job_options *options);
/* A shell cannot tell `exit 130` from SIGINT, so such a status counts as the signal. */
struct exit_status runner_exit_status(int code);
/* Reads the contents of `exit`: a shell's status, and " timeout" if the time ran out. */
bool runner_parse_exit(struct span text, struct exit_status *status);
