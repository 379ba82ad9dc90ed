/* The rows of one screen. They form a ring, so that scrolling moves no cell. */
#pragma once

#include "term/storage/line_edit.h"
#include "term/storage/packed_row.h"

/* While `packed` has any cells the line has none, and holds only the flags. */
struct slot {
	struct line line;
	struct packed_row packed;
};

struct screen_grid {
	struct slot *slots;
	struct slot **ring;
	int rows;
	int top; /* the index in `ring` of row 0 */
};

void grid_init(struct screen_grid *grid, int rows);
void grid_init_copy(struct screen_grid *grid, const struct screen_grid *source);
void grid_finish(struct screen_grid *grid);

static inline struct slot **grid_place(const struct screen_grid *grid, int row)
{
	int index = grid->top + row;
	return &grid->ring[index < grid->rows ? index : index - grid->rows];
}

static inline struct slot *grid_slot(const struct screen_grid *grid, int row)
{
	return *grid_place(grid, row);
}

static inline void slot_clear(struct slot *slot)
{
	line_clear(&slot->line);
	packed_row_clear(&slot->packed);
}

/* Turns the packed row into cells. */
void slot_unpack(struct slot *slot);

/* The row as cells. */
static inline struct line *grid_row(const struct screen_grid *grid, int row)
{
	struct slot *slot = grid_slot(grid, row);
	if (slot->packed.length > 0)
		slot_unpack(slot);
	return &slot->line;
}

/* The same, to read. A packed row stays so, since cells take twenty times the memory. */
const struct line *grid_read_row(const struct screen_grid *grid, int row, struct line *scratch);

/*
 * Moves the rows from `top` up to `bottom` upward by `count`, or downward if that is negative, and
 * by no more than there are. Those that come in are empty.
 */
void grid_scroll(struct screen_grid *grid, int top, int bottom, int count);

/* The same for all rows, upward by one. */
static inline void grid_scroll_up(struct screen_grid *grid)
{
	slot_clear(grid->ring[grid->top]);
	grid->top = grid->top + 1 < grid->rows ? grid->top + 1 : 0;
}

/* How many rows there are down to the last one with text, a picture or a mark. */
int grid_used_rows(const struct screen_grid *grid);
