/* Boxes, and the lines of key hints that go in them and on the status line. */
#pragma once

#include "tui/widgets/theme.h"

/* Blanks `area`, draws a border round its edge, and returns the inside. `title` may be NULL. */
struct area frame_draw(struct area area, const struct theme *theme, const char *title,
                       bool focused);
/* The same for a box with that much room inside and a margin at each side, amid `screen`. */
struct area frame_draw_centered(struct area screen, const struct theme *theme, const char *title,
                                int cols, int rows);

struct hint {
	const char *key;
	const char *label;
};

/* Flows as many whole hints as fit over the rows of `area`. Returns how many rows it used. */
int hints_draw(struct area area, const struct theme *theme, const struct hint *hints, size_t count);
/* The same, on at most `most_rows` at the foot of `area`. Returns what is left above them. */
struct area hints_draw_footer(struct area area, const struct theme *theme, const struct hint *hints,
                              size_t count, int most_rows);
/* How many rows all of them would take. */
int hints_rows(int cols, const struct hint *hints, size_t count);

/* Wraps untrusted text at spaces and newlines. Returns the rows it needs, which may not all fit. */
int paragraph_draw(struct area area, struct style style, const char *text);
int paragraph_rows(int cols, const char *text);
