/* The full-screen client, as the commands see it: one call that returns when the user leaves. */
#pragma once

#include "tui/core/app.h"

/*
 * Takes over the terminal, runs the client's loop, and gives the terminal back. Adds to `summary`
 * the lines to print afterwards, such as what is still running. Fails when there is no usable
 * terminal, and when `start` fails or is cancelled.
 */
bool tui_run(const struct tui_options *options, struct buffer *summary, struct error *error);

/* The same in steps, for a caller that runs the loop itself, and then calls `app_destroy`. */
struct app *tui_open(const struct tui_options *options, struct error *error);
bool tui_conclude(struct app *app, struct buffer *summary, struct error *error);

/* With every feature's tables, and not yet loaded. */
NEVER_NULL struct keymap *tui_keymap_create(void);
