/*
 * Typing into several sessions at once. Each has a link of its own, which resizes nothing. Keys
 * are broadcast from the wall, and from a pane whose session is one of the set.
 */
#pragma once

#include "tui/core/view.h"

/* Whether what is typed now would be broadcast. */
bool broadcast_takes_input(struct app *app);
