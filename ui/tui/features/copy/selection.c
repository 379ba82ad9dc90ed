#include "tui/features/copy/selection.h"

#include <sys/param.h>

static struct range unit_at(const struct frozen_view *view, enum selection_unit unit,
                            struct position at)
{
	if (unit == SELECT_WORDS)
		return extract_word(view->terminal, at);
	if (unit == SELECT_LINES)
		return extract_paragraph(view->terminal, at.line);
	int width = line_cell(terminal_line(view->terminal, at.line), at.col).width;
	return (struct range){at, {at.line, at.col + MAX(width, 1)}};
}

static struct range selected_range(const struct text_selection *selection,
                                   const struct frozen_view *view)
{
	struct range one = unit_at(view, selection->unit, selection->origin);
	struct range other = unit_at(view, selection->unit, view->cursor);
	struct range range = {position_compare(one.start, other.start) < 0 ? one.start
	                                                                   : other.start,
	                      position_compare(one.end, other.end) > 0 ? one.end : other.end};
	if (selection->unit == SELECT_BLOCK) {
		range.start.col = MIN(one.start.col, other.start.col);
		range.end.col = MAX(one.end.col, other.end.col);
	}
	return range;
}

void selection_text(const struct text_selection *selection, const struct frozen_view *view,
                    struct buffer *out)
{
	size_t start = out->length;
	extract_text(view->terminal, selected_range(selection, view),
	             selection->unit == SELECT_BLOCK ? EXTRACT_RECTANGLE : 0, out);
	/* Empty rows under the prompt are padding, and a last line break runs a command. */
	while (out->length > start && out->data[out->length - 1] == '\n')
		buffer_truncate(out, out->length - 1);
}

static void draw_columns(const struct frozen_view *view, struct area body, int64_t line, int from,
                         int to, struct style style)
{
	area_highlight(area_part(body, from - view->left, (int)(line - view->top), to - from, 1),
	               style);
}

void range_draw(struct range range, const struct frozen_view *view, struct area body,
                struct style style)
{
	int64_t last = MIN(range.end.line, view->top + body.rows - 1);
	for (int64_t line = MAX(range.start.line, view->top); line <= last; line++)
		draw_columns(view, body, line, line == range.start.line ? range.start.col : 0,
		             line == range.end.line ? range.end.col : terminal_cols(view->terminal),
		             style);
}

void selection_draw(const struct text_selection *selection, const struct frozen_view *view,
                    struct area body, struct style style)
{
	if (selection->unit == SELECT_NOTHING)
		return;
	struct range range = selected_range(selection, view);
	if (selection->unit != SELECT_BLOCK) {
		range_draw(range, view, body, style);
		return;
	}
	int64_t last = MIN(range.end.line, view->top + body.rows - 1);
	for (int64_t line = MAX(range.start.line, view->top); line <= last; line++)
		draw_columns(view, body, line, range.start.col, range.end.col, style);
}
