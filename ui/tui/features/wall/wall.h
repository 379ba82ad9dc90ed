/*
 * The wall: every session and process as a live tile. Watching never types, resizes, answers a
 * query or wakes a sandbox. Taking a session over is a step of its own, and so is handing it back.
 */
#pragma once

#include "tui/core/run.h"
#include "tui/core/view.h"

/* It shows the sandboxes that the app's patterns match, or all of them. */
void wall_open(struct app *app);
/* The wall, if it is what the screen shows; or NULL. */
struct view *wall_on_screen(struct app *app);
/* The job's tile, or NULL. */
struct view *wall_find(struct view *view, const struct job_ref *job);
/* NULL past the last one. */
struct view *wall_tile_at(struct view *view, size_t index);
/* Hands back whatever is taken over, and drops the filter. False if the job has no tile. */
bool wall_zoom_on(struct view *view, const struct job_ref *job);
/* Adds a `struct job_ref` for each running session that the filter lets through. */
void wall_list_sessions(struct view *view, struct buffer *refs);
