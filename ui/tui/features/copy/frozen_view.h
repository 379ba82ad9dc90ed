/*
 * A window, with a cursor, onto a frozen copy of a terminal. Being a copy, it holds still while the
 * program repaints its screen or floods its history.
 */
#pragma once

#include "term/extract.h"

struct frozen_view {
	struct terminal *terminal;
	int cols, rows; /* of the window, which may differ from the terminal's */
	int64_t top;
	int left;
	struct position cursor;
	int wanted_col; /* where the cursor returns to after a short line */
};

/* Freezes `live` as it is now, in place of any earlier copy. The window stays where it was. */
void frozen_freeze(struct frozen_view *view, const struct terminal *live);
void frozen_finish(struct frozen_view *view);
/* Reflows the copy to that size, keeping the window and the `count` positions on their text. */
void frozen_reflow(struct frozen_view *view, int cols, int rows, struct position *const *positions,
                   size_t count);

int64_t frozen_first_line(const struct frozen_view *view);
int64_t frozen_last_line(const struct frozen_view *view);
bool frozen_has_line_above(const struct frozen_view *view, int64_t line);
/* How many lines the window is above its lowest place. */
int64_t frozen_distance(const struct frozen_view *view);
/* The column after the last character of a line. */
int frozen_text_end(const struct frozen_view *view, int64_t line);

/* Moves the cursor as near to there as it can be, and the window just enough to show it. */
void frozen_move(struct frozen_view *view, struct position position);
/* The same, centring the window if it has to move. */
void frozen_jump(struct frozen_view *view, struct position position);
void frozen_move_lines(struct frozen_view *view, int64_t lines);
/* Moves the window, and the cursor just enough to stay in it. */
void frozen_scroll(struct frozen_view *view, int64_t lines);
