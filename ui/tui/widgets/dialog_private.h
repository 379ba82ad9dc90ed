/* What the kinds of dialog share. Each has a `struct dialog` as its first member. */
#pragma once

#include "tui/widgets/dialog.h"

struct dialog_kind {
	enum dialog_state (*input)(struct dialog *dialog, const struct input_event *event);
	void (*draw)(struct dialog *dialog, struct area screen, const struct theme *theme);
	void (*finish)(struct dialog *dialog);
};

struct dialog {
	const struct dialog_kind *kind;
	char *title;
	char *message;
	const struct keymap *keymap;
};

void dialog_init(struct dialog *dialog, const struct dialog_kind *kind, const char *title,
                 const char *message);
/* The columns inside a box that wants `wanted`: enough for the title, and no more than fit. */
int dialog_cols(const struct dialog *dialog, struct area screen, int wanted);
/*
 * Draws the box and the message, and returns the `rows` below that. On a small screen it is the
 * message that is cut, down to its first row.
 */
struct area dialog_draw_box(const struct dialog *dialog, struct area screen,
                            const struct theme *theme, int cols, int rows);
