/* A sandbox's changes, file by file, with keys to apply, revert and comment on them. */
#pragma once

#include "tui/core/view.h"

/*
 * Shows what changed between two checkpoints, which are as in `struct changes_request`. Comments go
 * to `session`, whose id may be empty. The view must then be shown somewhere.
 */
NEVER_NULL struct view *review_create_for_turn(struct app *app, const struct job_ref *session,
                                               unsigned from, unsigned to);
