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
	bool reuse;            /* open the sandbox's newest running session, if it has one */
	const char *sibling;   /* the id of a session whose directory to start in; may be NULL */
	bool essential;        /* the TUI was opened for it, and fails if it does */
	bool hints_at_project; /* says how to bring one in, once a new session has started */
};

NEVER_NULL struct view *starting_view_create(struct app *app, const struct start_plan *plan);
