#include "term/emulate/tiles.h"

#include <sys/param.h>

#include "term/emulate/editing.h"
#include "term/emulate/libvterm.h"

static void put_run(struct line *line, int col, struct picture_tile tile, int count,
                    bool under_text)
{
	for (int end = col + count; col < end; col++, tile.col++) {
		struct cell old = line_cell(line, col);
		if (!under_text || (old.glyph <= ' ' && old.width == 1))
			line_put(line, col, tile_cell(tile));
	}
}

void tiles_put(struct terminal *terminal, struct picture_tile first, int count)
{
	int col = terminal->cursor.col;
	count = MIN(count, MIN(terminal->cols - col, PICTURE_MAX_COLS - first.col));
	put_run(cursor_line(terminal), col, first, count, false);
}

void tiles_place(struct terminal *terminal, const struct picture *picture, struct image *image,
                 unsigned flags)
{
	struct picture_tile tile = {picture_store_add(&terminal->pictures, picture, image)};
	bool moves = !(flags & TILES_KEEP_CURSOR);
	int col = terminal->cursor.col;
	int count = MIN((int)picture->layout.cols, terminal->cols - col);
	for (; tile.row < (int)picture->layout.rows; tile.row++) {
		if (moves && tile.row > 0)
			editing_index(terminal, 'B');
		int row = terminal->cursor.row + (moves ? 0 : tile.row);
		if (row >= terminal->rows)
			break;
		put_run(screen_row(terminal, row), col, tile, count, flags & TILES_UNDER_TEXT);
	}
	/* A full-screen program that fills its last row does not mean to scroll. */
	bool at_bottom = terminal->cursor.row == terminal->margins.bottom - 1;
	if (moves && !(flags & TILES_CURSOR_BELOW))
		libvterm_move(terminal, terminal->cursor.row, MIN(col + count, terminal->cols - 1));
	else if (moves && !(at_bottom && terminal->modes.alternate_screen))
		editing_index(terminal, 'B');
}

/* The place in the store of a cell's picture, or -1. */
static ptrdiff_t index_of(const struct store_table *pictures, const struct cell *cell)
{
	const struct store_entry *entry =
		cell_is_tile(cell) ? store_table_find(pictures, cell_tile(cell).picture) : NULL;
	return entry ? entry - pictures->entries : -1;
}

void tiles_erase(struct terminal *terminal, tile_test *matches, const void *context)
{
	const struct store_table *pictures = &terminal->pictures.pictures;
	bool doomed[STORE_MAX_ENTRIES] = {0};
	bool any = false;
	/* A row that is still packed has no cells here, and no tiles either. */
	for (int row = 0; row < terminal->rows; row++) {
		const struct line *line = &screen_slot(terminal, row)->line;
		for (int col = 0; col < line->length; col++) {
			ptrdiff_t index = index_of(pictures, &line->cells[col]);
			if (index >= 0 &&
			    matches(&pictures->entries[index].picture, row, col, context))
				any = doomed[index] = true;
		}
	}
	for (int row = 0; row < terminal->rows && any; row++) {
		struct line *line = &screen_slot(terminal, row)->line;
		for (int col = 0; col < line->length; col++) {
			ptrdiff_t index = index_of(pictures, &line->cells[col]);
			if (index >= 0 && doomed[index])
				line->cells[col] = cell_erased(COLOR_DEFAULT);
		}
	}
}

void tiles_complete(const struct terminal *terminal, struct line *line, int cols)
{
	if (line->length != cols || line->flags & LINE_WRAPPED ||
	    !cell_is_tile(&line->cells[cols - 1]))
		return;
	struct picture_tile next = cell_tile(&line->cells[cols - 1]);
	struct image *image;
	const struct picture *picture =
		picture_store_picture(&terminal->pictures, next.picture, &image);
	next.col++;
	if (picture)
		put_run(line, cols, next,
		        MIN((int)picture->layout.cols - next.col, TERMINAL_MAX_SIZE - cols), false);
}
