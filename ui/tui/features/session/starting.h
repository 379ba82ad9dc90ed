/*
 * A pane whose session is being started. It shows progress, can be cancelled, holds what is typed
 * meanwhile, and then gives way to the session.
 */
#pragma once

#include "client/start/start.h"
#include "tui/core/view.h"

struct start_plan {
	/* Its job's name, command and directory are copied. What else it points to must outlive the
	 * view. */
	struct start_request request;
	bool reuse;            /* open the running session of that name, or with none the newest */
	const char *sibling;   /* the id of a session whose directory to start in; may be NULL */
	bool essential;        /* the TUI was opened for it, and fails if it does */
	bool hints_at_project; /* says how to bring one in, once a new session has started */
};

NEVER_NULL struct view *starting_view_create(struct app *app, const struct start_plan *plan);

/* Has the session start where that of `from` is working, if `from` shows one. It may be NULL. */
void start_plan_follow(struct start_plan *plan, const struct view *from);

/* `started_id` is the session's, unless it failed or was running already. */
typedef void starting_done(void *context, const struct error *error, const char *started_id);
/* Calls back once, when the first try has ended or the view has gone, unless `scope` goes first. */
void starting_view_await(struct view *view, struct scope *scope, starting_done *done,
                         void *context);
