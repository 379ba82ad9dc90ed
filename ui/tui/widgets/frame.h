/* Boxes, and the lines of key hints that go in them and on the status line. */
#pragma once

#include "tui/keys/keymap.h"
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

enum {
	MOST_HINTS = 32
};

/* Hints that own the text of their keys, so it cannot be copied. Set `count` to 0 to start. */
struct hint_list {
	size_t count;
	struct hint items[MOST_HINTS];
	struct chord keys[MOST_HINTS];
};

/* Does nothing if the key is empty. The label is borrowed. */
void hint_list_add(struct hint_list *list, const char *key, const char *label);
/*
 * Adds hints that name commands of `table` in place of keys, as in {"previous next", "page"}, each
 * with the key that is bound to it now. A word that names no command stays as it is.
 */
void hint_list_add_bound(struct hint_list *list, const struct keymap *keymap,
                         const struct command_table *table, const struct hint *hints, size_t count);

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
