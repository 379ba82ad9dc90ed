#include "tui/features/copy/frozen_view.h"

#include <stdlib.h>
#include <sys/param.h>

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
	return MAX(MIN(value, high), low);
}

int64_t frozen_first_line(const struct frozen_view *view)
{
	return terminal_first_line(view->terminal);
}

bool frozen_has_line_above(const struct frozen_view *view, int64_t line)
{
	return terminal_clamp_line(view->terminal, line - 1) < line;
}

int64_t frozen_last_line(const struct frozen_view *view)
{
	return terminal_screen_line(view->terminal) + terminal_rows(view->terminal) - 1;
}

static int64_t lowest_top(const struct frozen_view *view)
{
	return MAX(terminal_screen_line(view->terminal), frozen_last_line(view) - view->rows + 1);
}

int64_t frozen_distance(const struct frozen_view *view)
{
	return lowest_top(view) - view->top;
}

int frozen_text_end(const struct frozen_view *view, int64_t line)
{
	const struct line *text = terminal_line(view->terminal, line);
	int end = text->length;
	while (end > 0 && text->cells[end - 1].width == 1 && text->cells[end - 1].glyph <= ' ')
		end--;
	return end;
}

static void set_top(struct frozen_view *view, int64_t top)
{
	view->top = terminal_clamp_line(view->terminal, MIN(top, lowest_top(view)));
}

static void place_cursor(struct frozen_view *view, int64_t line, int col)
{
	line = terminal_clamp_line(view->terminal, MIN(line, frozen_last_line(view)));
	col = (int)clamp(col, 0, terminal_cols(view->terminal) - 1);
	if (col > 0 && line_cell(terminal_line(view->terminal, line), col).width == 0)
		col--;
	view->cursor = (struct position){line, col};
	set_top(view, clamp(view->top, line - view->rows + 1, line));
	view->left = (int)clamp(view->left, MAX(col - view->cols + 1, 0), col);
}

void frozen_move(struct frozen_view *view, struct position position)
{
	place_cursor(view, position.line, position.col);
	view->wanted_col = view->cursor.col;
}

void frozen_jump(struct frozen_view *view, struct position position)
{
	if (position.line < view->top || position.line >= view->top + view->rows)
		set_top(view, position.line - view->rows / 2);
	frozen_move(view, position);
}

void frozen_move_lines(struct frozen_view *view, int64_t lines)
{
	place_cursor(view, view->cursor.line + lines, view->wanted_col);
}

void frozen_scroll(struct frozen_view *view, int64_t lines)
{
	set_top(view, view->top + lines);
	place_cursor(view, clamp(view->cursor.line, view->top, view->top + view->rows - 1),
	             view->wanted_col);
}

void frozen_freeze(struct frozen_view *view, const struct terminal *live)
{
	frozen_finish(view);
	view->terminal = terminal_clone(live);
}

void frozen_finish(struct frozen_view *view)
{
	if (view->terminal)
		terminal_destroy(view->terminal);
	view->terminal = NULL;
}

void frozen_reflow(struct frozen_view *view, int cols, int rows, struct position *const *positions,
                   size_t count)
{
	struct terminal *terminal = view->terminal;
	int64_t cursor_row = view->cursor.line - view->top;
	struct anchor cursor = terminal_anchor(terminal, view->cursor);
	struct anchor *anchors = xcalloc(count + 1, sizeof(*anchors));
	for (size_t i = 0; i < count; i++)
		anchors[i] = terminal_anchor(terminal, *positions[i]);
	terminal_resize(terminal, cols, rows);
	for (size_t i = 0; i < count; i++)
		*positions[i] = terminal_locate(terminal, anchors[i]);
	free(anchors);

	struct position found = terminal_locate(terminal, cursor);
	set_top(view, found.line - cursor_row);
	view->left = 0;
	frozen_move(view, found);
}
