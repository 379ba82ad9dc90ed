#include "term/storage/grid.h"

#include <stdlib.h>

#include "term/storage/record.h"

#include "term/model/tile.h"

void grid_init(struct screen_grid *grid, int rows)
{
	*grid = (struct screen_grid){
		.slots = xcalloc(rows, sizeof(*grid->slots)),
		.ring = xcalloc(rows, sizeof(*grid->ring)),
		.rows = rows,
	};
	for (int i = 0; i < rows; i++)
		grid->ring[i] = &grid->slots[i];
}

void grid_init_copy(struct screen_grid *grid, const struct screen_grid *source)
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

void grid_finish(struct screen_grid *grid)
{
	for (int i = 0; i < grid->rows; i++) {
		line_finish(&grid->slots[i].line);
		packed_row_finish(&grid->slots[i].packed);
	}
	free(grid->slots);
	free(grid->ring);
	*grid = (struct screen_grid){0};
}

void slot_unpack(struct slot *slot)
{
	record_unpack(packed_row_record(&slot->packed, &slot->line), 0, slot->packed.length,
	              &slot->line);
	packed_row_clear(&slot->packed);
}

const struct line *grid_read_row(const struct screen_grid *grid, int row, struct line *scratch)
{
	struct slot *slot = grid_slot(grid, row);
	if (slot->packed.length == 0)
		return &slot->line;
	line_clear(scratch);
	record_unpack(packed_row_record(&slot->packed, &slot->line), 0, slot->packed.length,
	              scratch);
	scratch->flags = slot->line.flags;
	scratch->output_end = slot->line.output_end;
	return scratch;
}

static void swap_rows(struct screen_grid *grid, int first, int second)
{
	struct slot *slot = grid_slot(grid, first);
	*grid_place(grid, first) = grid_slot(grid, second);
	*grid_place(grid, second) = slot;
}

void grid_scroll(struct screen_grid *grid, int top, int bottom, int count)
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

static bool has_tiles(const struct line *line)
{
	for (int col = 0; col < line->length; col++) {
		if (cell_is_tile(&line->cells[col]))
			return true;
	}
	return false;
}

int grid_used_rows(const struct screen_grid *grid)
{
	int rows = grid->rows;
	while (rows > 0) {
		const struct line *line = grid_row(grid, rows - 1);
		if (line->flags != 0 || line_text_length(line) > 0 || has_tiles(line))
			break;
		rows--;
	}
	return rows;
}
