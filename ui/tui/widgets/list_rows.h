/* The items of a list that its filter lets through, in the order shown. */
#pragma once

#include "tui/widgets/list_view.h"

struct shown_item {
	size_t item;
	int score; /* 0 for a heading */
};

/* Zero-filled is empty. */
struct list_rows {
	struct shown_item *rows;
	size_t count, capacity;
};

void list_rows_finish(struct list_rows *rows);
/* Shows all of `count` items, ready to be narrowed. */
void list_rows_reset(struct list_rows *rows, size_t count);
/* Drops what `filter` does not match. A longer filter can narrow what a shorter one left. */
void list_rows_narrow(struct list_rows *rows, const struct list_source *source, void *context,
                      const char *filter);

/* These return LIST_NO_ITEM if there is no such row. */
size_t list_rows_find(const struct list_rows *rows, size_t item);
/* The nearest row that is no heading, from `row` on in that direction, or else in the other. */
size_t list_rows_selectable(const struct list_rows *rows, size_t row, bool forward);
