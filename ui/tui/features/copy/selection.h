/* The text between where a selection began and the view's cursor, both included. */
#pragma once

#include "tty/canvas.h"
#include "tui/features/copy/frozen_view.h"

enum selection_unit {
	SELECT_NOTHING,
	SELECT_CHARACTERS,
	SELECT_WORDS,
	SELECT_LINES,
	SELECT_BLOCK,
};

struct text_selection {
	enum selection_unit unit;
	struct position origin;
};

/* Adds the text, with no padding and no break where a line only wrapped. */
void selection_text(const struct text_selection *selection, const struct frozen_view *view,
                    struct buffer *out);
void selection_draw(const struct text_selection *selection, const struct frozen_view *view,
                    struct area body, struct style style);
/* Highlights as much of a range as the view shows. */
void range_draw(struct range range, const struct frozen_view *view, struct area body,
                struct style style);
