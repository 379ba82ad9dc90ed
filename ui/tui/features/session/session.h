/*
 * A job's terminal in a pane. It attaches when it is first on screen, and stays attached while it
 * is hidden. When the job or the link ends it keeps the scrollback, and says what happened.
 */
#pragma once

#include "tui/core/view.h"
#include "tui/layout/layout.h"

extern const struct view_type session_view_type;

/* `known` is what is known of the job so far, or NULL. */
NEVER_NULL struct view *session_view_create(struct app *app, const struct job_ref *job,
                                            const struct job *known);

/* One that is read-only, wakes nothing, keeps the job's own size, and neither rings nor copies. */
NEVER_NULL struct view *session_view_create_watcher(struct app *app, const struct job_ref *job,
                                                    const struct job *known);

/* Whether its command is a shell that was given nothing to run. */
bool job_runs_a_shell(const struct job *job);

/* The rest take a view of this type that has been placed. */
/* The job's name as last seen, which may be before any listing has it. */
const char *session_view_label(struct view *view);
/* For an area much smaller than the screen: the lines that matter most, and no keys to press. */
void session_view_draw_tile(struct view *view);
void session_view_send(struct view *view, struct span bytes);
/* Looks at another part of a screen that is larger than the pane. Typing ends that. */
void session_view_pan(struct view *view, enum direction direction);
/* Tries the link again at once; or, if the job is over, starts a shell in its place; or its own
 * command again, if its sandbox has stopped since. */
void session_view_revive(struct view *view);
