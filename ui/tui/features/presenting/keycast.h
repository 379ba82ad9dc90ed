/*
 * Showing an audience the keys being pressed. A password must never appear, and no terminal says
 * when one is being asked for. So a character is shown only once the program has visibly taken it:
 * by echoing it or, in a full-screen program, by moving the cursor as no password field does.
 */
#pragma once

#include "tui/core/view.h"

struct keycast;

/* It goes with the app's scope, unless it is destroyed before. */
NEVER_NULL struct keycast *keycast_create(struct app *app);
/* Accepts NULL. */
void keycast_destroy(struct keycast *keycast);

/* A key that is about to go to `view`. */
void keycast_typed(struct keycast *keycast, const struct view *view, struct key key);
/* One of dunemux's own keys, which is shown at once. */
void keycast_command(struct keycast *keycast, struct key key);
/* What to show now; borrowed, and empty after a pause. */
const char *keycast_text(struct keycast *keycast);
