/*
 * Direct keys that yield: those under `yield` in the config go to the programs under `yield-to`.
 * A program with no use for one hands it back by ringing the bell, and the key's command then runs.
 * So a program can cause no command but the one whose key the user has just pressed.
 */
#pragma once

#include "tui/core/view.h"

/* For a direct key. True if the focused program is to get it instead. */
bool yield_offer(struct app *app, struct key key);
/* For a view whose program rang the bell. True if that handed a key back, and so is no bell. */
bool yield_take_back(struct view *view);
