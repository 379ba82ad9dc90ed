#include "term/storage/grid.h"

#include <stdlib.h>

#include "term/storage/record.h"

void grid_init(struct grid *grid, int rows)
{
	*grid = (struct grid){
		.slots = xcalloc(rows, sizeof(*grid->slots)),
		.ring = xcalloc(rows, sizeof(*grid->ring)),
		.rows = rows,
	};
	for (int i = 0; i < rows; i++)
		grid->ring[i] = &grid->slots[i];
}

void grid_init_copy(struct grid *grid, const struct grid *source)
{
	grid_init(grid, source->rows);
	for (int row = 0; row < grid->rows; row++) {
		struct line *line = grid_row(grid, row);
		const struct line *original = grid_row(source, row);
		line_copy(line, original, 0, original->length);
		line->flags = original->flags;
		line->output_end = original->output_end;
	}
}

void grid_finish(struct grid *grid)
{
	for (int i = 0; i < grid->rows; i++) {
		line_finish(&grid->slots[i].line);
		draft_finish(&grid->slots[i].draft);
	}
	free(grid->slots);
	free(grid->ring);
	*grid = (struct grid){0};
}

void slot_clear(struct slot *slot)
{
	line_clear(&slot->line);
	draft_clear(&slot->draft);
}

void slot_unpack(struct slot *slot)
{
	record_unpack(draft_record(&slot->draft, &slot->line), 0, slot->draft.length, &slot->line);
	draft_clear(&slot->draft);
}

static void swap_rows(struct grid *grid, int first, int second)
{
	struct slot *slot = grid_slot(grid, first);
	*grid_place(grid, first) = grid_slot(grid, second);
	*grid_place(grid, second) = slot;
}

void grid_scroll(struct grid *grid, int top, int bottom, int count)
{
	int distance = abs(count);
	int leaving = count > 0 ? top : bottom - distance;
	for (int row = leaving; row < leaving + distance; row++)
		slot_clear(grid_slot(grid, row));

	if (bottom - top == grid->rows) {
		grid->top += count > 0 ? count : grid->rows + count;
		if (grid->top >= grid->rows)
			grid->top -= grid->rows;
	} else if (count > 0) {
		for (int row = top; row + distance < bottom; row++)
			swap_rows(grid, row, row + distance);
	} else {
		for (int row = bottom - 1; row - distance >= top; row--)
			swap_rows(grid, row, row - distance);
	}
}

int grid_used_rows(const struct grid *grid)
{
	int rows = grid->rows;
	while (rows > 0) {
		const struct line *line = grid_row(grid, rows - 1);
		if (line->flags != 0 || line_text_length(line) > 0)
			break;
		rows--;
	}
	return rows;
}
