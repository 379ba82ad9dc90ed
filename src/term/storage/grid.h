/* The rows of one screen. They form a ring, so that scrolling moves no cell. */
#pragma once

#include "term/storage/line_edit.h"

struct grid {
	struct line *lines;
	int rows;
	int top; /* the index in `lines` of row 0 */
};

void grid_init(struct grid *grid, int rows);
void grid_init_copy(struct grid *grid, const struct grid *source);
void grid_finish(struct grid *grid);

static inline struct line *grid_row(const struct grid *grid, int row)
{
	int index = grid->top + row;
	return &grid->lines[index < grid->rows ? index : index - grid->rows];
}

/*
 * Moves the rows from `top` up to `bottom` upward by `count`, or downward if that is negative, and
 * by no more than there are. Those that come in are empty.
 */
void grid_scroll(struct grid *grid, int top, int bottom, int count);

/* How many rows there are down to the last one with text or a mark. */
int grid_used_rows(const struct grid *grid);
