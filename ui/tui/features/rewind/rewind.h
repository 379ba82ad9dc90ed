/* A pane's past, or a recording: a view that steps, plays and jumps through a timeline. */
#pragma once

#include "client/rewind/past_search.h"
#include "tui/core/options.h"
#include "tui/core/run.h"
#include "tui/core/view.h"

/*
 * Lays it over a view that has an attachment, or finds it there. The program runs on beneath.
 * Returns NULL, having said why, if there is nothing to rewind.
 */
struct view *rewind_open(struct view *below);
/* Shows a recording, playing. Leaving it leaves the TUI. */
NEVER_NULL struct view *rewind_create_playback(struct app *app, const struct playback *playback);
/* Shows a job's past, paused, over `below`; or with NULL as a view for the caller to place. */
NEVER_NULL struct view *rewind_open_past(struct app *app, struct view *below,
                                         const struct job_ref *job, const struct recording *past,
                                         const char *title);
/* Pauses on a match. */
void rewind_show_hit(struct view *view, const struct past_hit *hit);
