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

/* Returns the picture at a cell, or NULL. `last` spares a search for each cell of a run. */
static const struct picture *picture_at(const struct terminal *terminal, const struct cell *cell,
                                        struct stored_picture *last)
{
	if (!cell_is_tile(cell))
		return NULL;
	if (cell_tile(cell).picture != last->id) {
		last->id = cell_tile(cell).picture;
		const struct picture *found = picture_store_picture(&terminal->pictures, last->id);
		last->picture = found ? *found : (struct picture){0};
	}
	return &last->picture;
}

static bool lists(const struct buffer *ids, uint32_t id)
{
	const uint32_t *items = (const void *)ids->data;
	for (size_t i = ids->length / sizeof(id); i-- > 0;) {
		if (items[i] == id)
			return true;
	}
	return false;
}

void tiles_erase(struct terminal *terminal, tile_test *matches, const void *context)
{
	struct buffer doomed = {0}; /* ids */
	struct stored_picture last = {0};
	/* A row that is still packed has no cells here, and no tiles either. */
	for (int row = 0; row < terminal->rows; row++) {
		const struct line *line = &screen_slot(terminal, row)->line;
		for (int col = 0; col < line->length; col++) {
			const struct picture *picture =
				picture_at(terminal, &line->cells[col], &last);
			if (picture && matches(picture, row, col, context) &&
			    !lists(&doomed, last.id))
				buffer_append(&doomed, &last.id, sizeof(last.id));
		}
	}
	for (int row = 0; row < terminal->rows && doomed.length > 0; row++) {
		struct line *line = &screen_slot(terminal, row)->line;
		for (struct cell *cell = line->cells; line->length > cell - line->cells; cell++) {
			if (cell_is_tile(cell) && lists(&doomed, cell_tile(cell).picture))
				*cell = cell_erased(COLOR_DEFAULT);
		}
	}
	buffer_finish(&doomed);
}

void tiles_complete(const struct terminal *terminal, struct line *line, int cols)
{
	if (line->length != cols || line->flags & LINE_WRAPPED ||
	    !cell_is_tile(&line->cells[cols - 1]))
		return;
	struct picture_tile next = cell_tile(&line->cells[cols - 1]);
	const struct picture *picture = picture_store_picture(&terminal->pictures, next.picture);
	next.col++;
	if (picture)
		put_run(line, cols, next,
		        MIN((int)picture->layout.cols - next.col, TERMINAL_MAX_SIZE - cols), false);
}
