/* Records a job with no screen of ours on it. It never types, resizes or answers. */
#pragma once

#include "client/core/ref.h"
#include "client/rewind/recorder.h"

struct job_recording;

/*
 * Starts with the screen as it is, and goes on, through reconnects, until the job ends, a write
 * fails or the scope is destroyed. `recorder` is borrowed until then, and so long the result is
 * valid. `started` comes once the first screen is in the file.
 */
NEVER_NULL struct job_recording *job_record(struct client *client, struct scope *scope,
                                            const struct job_ref *job, struct recorder *recorder,
                                            void (*started)(void *context), backend_done *done,
                                            void *context);
/* Does nothing before the start. */
void job_recording_mark(struct job_recording *recording, const char *label);
