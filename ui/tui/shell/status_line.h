/* The bottom row: tabs, the target and its link, transfers, notices, and the keys that matter. */
#pragma once

#include "tty/input.h"

struct app;

/* Where the screen has no row for it, this draws only a notice, over the panes. */
void status_line_draw(struct app *app);
/* What may follow the prefix, over the bottom rows. */
void status_line_draw_commands(struct app *app);
void status_line_point(struct app *app, const struct input_event *event);
