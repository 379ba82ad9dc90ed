#include "term/storage/grid.h"

#include <stdlib.h>

void grid_init(struct grid *grid, int rows)
{
	*grid = (struct grid){.lines = xcalloc(rows, sizeof(*grid->lines)), .rows = rows};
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
	for (int i = 0; i < grid->rows; i++)
		line_finish(&grid->lines[i]);
	free(grid->lines);
	*grid = (struct grid){0};
}

static void swap_rows(struct grid *grid, int first, int second)
{
	struct line line = *grid_row(grid, first);
	*grid_row(grid, first) = *grid_row(grid, second);
	*grid_row(grid, second) = line;
}

void grid_scroll(struct grid *grid, int top, int bottom, int count)
{
	int distance = abs(count);
	int leaving = count > 0 ? top : bottom - distance;
	for (int row = leaving; row < leaving + distance; row++)
		line_clear(grid_row(grid, row));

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
