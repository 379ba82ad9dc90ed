/*
 * Typing into several sessions at once. Each has a link of its own, which resizes nothing. Keys
 * are broadcast from the wall, and from a pane whose session is one of the set.
 */
#pragma once

#include "tui/core/view.h"

struct broadcast;

/* It is `app->broadcast` until it is stopped. */
void broadcast_start(struct app *app, const struct job_ref *sessions, size_t count);
/* Waits a little for what is on its way, and then names those that missed any. */
void broadcast_stop(struct broadcast *broadcast);

/* Whether what is typed now would be broadcast. Accepts NULL. */
bool broadcast_takes_input(const struct broadcast *broadcast);
/* A key or a paste for the view with the focus. Returns whether it was broadcast instead. */
bool broadcast_input(struct broadcast *broadcast, const struct input_event *event);
/* Over the screen's first and last rows. */
void broadcast_draw(struct broadcast *broadcast, struct area screen);
