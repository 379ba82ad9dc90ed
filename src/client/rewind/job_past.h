/* All that is kept of what a job has shown, running or ended. It wakes no sandbox. */
#pragma once

#include "client/core/ref.h"
#include "client/rewind/recording.h"

/*
 * Reads its record or, if it has none, what its agent holds in memory. After success, zero-filled
 * `past` has a timeline and `started_ms`, and is the caller's to finish.
 */
void job_past_load(struct client *client, struct scope *scope, const struct job_ref *job,
                   struct recording *past, backend_done *done, void *context);
