/* Resizing, and the anchors that find a place in the text again afterwards. */
#include <limits.h>

#include "term/emulate/libvterm.h"
#include "term/emulate/tiles.h"
#include "term/terminal.h"

static int row_extent(const struct line *line)
{
	return line_text_length(line) + !(line->flags & LINE_WRAPPED);
}

static struct anchor anchor_on_grid(const struct terminal *terminal, const struct screen_grid *grid,
                                    int row, int col)
{
	int64_t offset = terminal->history->end_offset;
	for (int above = 0; above < row; above++)
		offset += row_extent(grid_row(grid, above));
	return anchor_in_row(offset, line_text_length(grid_row(grid, row)), col);
}

struct anchor terminal_anchor(const struct terminal *terminal, struct position position)
{
	if (terminal_clamp_line(terminal, position.line) != position.line)
		position = (struct position){terminal_first_line(terminal), 0};
	int64_t row = position.line - terminal_screen_line(terminal);
	if (row < 0)
		return history_anchor(terminal->history, position);
	return anchor_on_grid(terminal, &terminal->screen->grid,
	                      row < terminal->rows ? (int)row : terminal->rows - 1, position.col);
}

/* The column may lie past the right edge. */
static struct position locate(const struct terminal *terminal, const struct screen_grid *grid,
                              struct anchor anchor)
{
	int64_t offset = anchor.offset - terminal->history->end_offset;
	if (offset < 0)
		return history_locate(terminal->history, anchor);
	int row = 0;
	for (; row + 1 < grid->rows && offset >= row_extent(grid_row(grid, row)); row++)
		offset -= row_extent(grid_row(grid, row));
	int col = offset < terminal->cols ? (int)offset : terminal->cols;
	return (struct position){terminal_screen_line(terminal) + row, col + anchor.beyond};
}

struct position terminal_locate(const struct terminal *terminal, struct anchor anchor)
{
	struct position position = locate(terminal, &terminal->screen->grid, anchor);
	position.col = clamp(position.col, 0, terminal->cols - 1);
	return position;
}

static struct cursor cursor_at(const struct terminal *terminal, struct anchor anchor)
{
	struct position position = locate(terminal, &terminal->main.grid, anchor);
	int64_t row = position.line - terminal_screen_line(terminal);
	return (struct cursor){
		.row = row > 0 ? (int)row : 0,
		.col = clamp(position.col, 0, terminal->cols - 1),
		.at_edge = row >= 0 && anchor.beyond == 0 && position.col >= terminal->cols,
	};
}

/* The line to put at the top: the same text as before, unless the end would not show. */
static int64_t choose_top(struct terminal *terminal, struct anchor old_top, bool was_full)
{
	struct history *history = terminal->history;
	int64_t top = history->end_line - terminal->rows;
	int64_t lowest =
		was_full ? history_clamp_line(history, top) : history_locate(history, old_top).line;
	return top > lowest ? top : lowest;
}

/* The screen's text goes through history, which knows how to reflow, and its end comes back. */
static void reflow_main(struct terminal *terminal, struct cursor *cursor)
{
	struct history *history = terminal->history;
	struct screen_grid *grid = &terminal->main.grid;
	struct saved_cursor *saved = &terminal->main.saved;
	struct anchor old_top = {history->end_offset};
	struct anchor old_saved = anchor_on_grid(terminal, grid, saved->row, saved->col);
	int reach = cursor_reach(*cursor, grid_row(grid, cursor->row));
	struct anchor old_cursor = anchor_on_grid(terminal, grid, cursor->row, reach);
	int used = clamp(grid_used_rows(grid), cursor->row + 1, grid->rows);
	bool was_full = used == grid->rows;

	/* With its limit lifted, history loses nothing to the lines that only pass through it. */
	int limit = history->limit;
	history_set_limit(history, INT_MAX);
	grid_row(grid, used - 1)->flags &= ~LINE_WRAPPED;
	for (int row = 0; row < used; row++)
		history_push(history, grid_row(grid, row));
	history_set_cols(history, terminal->cols);

	int64_t top = choose_top(terminal, old_top, was_full);
	grid_finish(grid);
	grid_init(grid, terminal->rows);
	for (int row = 0; top + row < history->end_line; row++)
		history_read(history, top + row, grid_row(grid, row));
	history_truncate(history, top);
	history_set_limit(history, limit);

	struct cursor new_saved = cursor_at(terminal, old_saved);
	saved->row = new_saved.row;
	saved->col = new_saved.col;
	*cursor = cursor_at(terminal, old_cursor);
}

/* A full-screen program repaints after a resize, so its screen is only cut to size. */
static void crop_alternate(struct terminal *terminal)
{
	struct screen *screen = &terminal->alternate;
	struct screen_grid old = screen->grid;
	int dropped = clamp(terminal->cursor.row - (terminal->rows - 1), 0, old.rows);
	grid_init(&screen->grid, terminal->rows);
	for (int row = 0; row < terminal->rows && dropped + row < old.rows; row++) {
		struct line *line = grid_row(&screen->grid, row);
		*line = *grid_row(&old, dropped + row);
		*grid_row(&old, dropped + row) = (struct line){0};
		if (line->length > terminal->cols)
			line_set_length(line, terminal->cols);
	}
	grid_finish(&old);
	terminal->cursor = (struct cursor){terminal->cursor.row - dropped,
	                                   clamp(terminal->cursor.col, 0, terminal->cols - 1)};
}

void terminal_resize(struct terminal *terminal, int cols, int rows)
{
	int old_cols = terminal->cols;
	cols = clamp(cols, 1, TERMINAL_MAX_SIZE);
	rows = clamp(rows, 1, TERMINAL_MAX_SIZE);
	if (cols == old_cols && rows == terminal->rows)
		return;
	/* Tiles are not text, so they never wrap. History keeps them past the right edge. */
	for (int row = 0; row < terminal->rows; row++)
		tiles_complete(terminal, grid_row(&terminal->main.grid, row), old_cols);
	terminal->cols = cols;
	terminal->rows = rows;
	if (terminal->modes.alternate_screen) {
		struct cursor waiting = {terminal->main.saved.row, terminal->main.saved.col};
		reflow_main(terminal, &waiting);
		crop_alternate(terminal);
	} else {
		reflow_main(terminal, &terminal->cursor);
	}
	terminal->main.saved.at_edge = false;
	struct saved_cursor *saved = &terminal->alternate.saved;
	*saved = (struct saved_cursor){clamp(saved->row, 0, rows - 1),
	                               clamp(saved->col, 0, cols - 1), saved->pen, saved->charsets,
	                               saved->origin};
	libvterm_resize(terminal, old_cols);
	terminal->generation++;
}
