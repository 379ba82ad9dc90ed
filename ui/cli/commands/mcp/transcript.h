/*
 * Shows a model's calls on the wall. A short command or a written file would leave no tile there,
 * so each sandbox gets one session that prints whatever we type into it.
 */
#pragma once

#include "client/core/ref.h"

#define TRANSCRIPT_SESSION "mcp-calls"

struct transcripts;

/* They go with `scope`. */
NEVER_NULL struct transcripts *transcripts_create(struct client *client, struct scope *scope);
/*
 * For a call that may take `busy_ms`: starts that session if need be, which wakes the sandbox. A
 * failure is reported on stderr.
 */
void transcripts_open(struct transcripts *all, const struct sandbox_ref *sandbox, uint64_t busy_ms);
/* Does nothing if the session has ended since, so that a sandbox that was stopped stays so. */
void transcripts_show(struct transcripts *all, const struct sandbox_ref *sandbox, struct span text);
/* Has each session print what is left, and end. `done` runs once none is open. */
void transcripts_close(struct transcripts *all, backend_done *done, void *context);
