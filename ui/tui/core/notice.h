/* A passing message, on the status line or in a box. It takes no keys, and fades. */
#pragma once

#include "tui/core/view.h"

struct notice {
	char *text; /* NULL when there is none */
	enum tone tone;
	struct loop_timer *timer;
};

/*
 * Replaces the one on screen. The text may come from a sandbox, and have several lines. A discreet
 * screen shows only failures, and answers to the user's own keys.
 */
void notice_show(struct app *app, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void notice_error(struct app *app, const struct error *error);
/* A `backend_done` whose context is the app, for operations whose success shows by itself. */
void notice_if_failed(void *app, const struct error *error);
void notice_dismiss(struct app *app);

const struct notice *notice_current(const struct app *app);
/* Whether there is one, and one row of `cols` holds it. */
bool notice_fits(const struct notice *notice, int cols);
void notice_draw_row(struct app *app, struct area row);
/* In the top right corner of `area`, clear of prompts and of the panes' banners. */
void notice_draw_box(struct app *app, struct area area);
