/* Drawing text on a canvas. */
#include "tty/canvas_private.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/width.h"

static const char ELLIPSIS[] = "…";

static bool is_plain_ascii(struct span text)
{
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = (unsigned char)text.data[i];
		if (byte < ' ' || byte > '~')
			return false;
	}
	return true;
}

/* `text` itself if it is plain ASCII, as most is; otherwise a printable copy in `scratch`. */
static struct span make_printable(struct span text, struct buffer *scratch)
{
	if (is_plain_ascii(text))
		return text;
	text_append_printable(scratch, text);
	return buffer_span(scratch);
}

static struct style keep_background(struct style style, struct style beneath)
{
	if (style.background != COLOR_DEFAULT)
		return style;
	style.background = beneath.background;
	style.attributes |= beneath.attributes & ATTRIBUTE_REVERSE;
	if (style.foreground == COLOR_DEFAULT && beneath.background != COLOR_DEFAULT)
		style.foreground = beneath.foreground;
	return style;
}

static void put_grapheme(struct area area, int col, int row, struct style style,
                         struct span grapheme, int width)
{
	int first = MAX(col, 0);
	int count = MIN(col + width, area.cols) - first;
	if (count <= 0 || row < 0 || row >= area.rows)
		return;
	area_make_room(area, first, row, count);
	struct cell *cells = &area_cells(area, row)[first];
	cells_blank(cells, count, keep_background(style, cells->style));
	if (count < width)
		return;
	cells[0].glyph = canvas_glyph(area.canvas, grapheme);
	cells[0].width = width;
	if (width == 2)
		cells[1].width = 0;
}

static int draw_ascii(struct area area, int col, int row, struct style style, struct span text)
{
	int first = MAX(col, 0);
	int end = col + (int)text.length;
	int last = MIN(end, area.cols) - 1;
	if (last < first || row < 0 || row >= area.rows)
		return end;
	area_make_room(area, first, row, last - first + 1);
	struct cell *cells = area_cells(area, row);
	for (int at = first; at <= last; at++) {
		char byte = text.data[at - col];
		cells[at] = (struct cell){byte == ' ' ? 0 : byte, 1,
		                          keep_background(style, cells[at].style)};
	}
	return end;
}

static int draw_printable(struct area area, int col, int row, struct style style, struct span text)
{
	style.link = 0;
	if (is_plain_ascii(text))
		return draw_ascii(area, col, row, style, text);
	while (text.length > 0) {
		int width;
		size_t length = grapheme_next(text, &width);
		put_grapheme(area, col, row, style, span_first(text, length), width);
		text = span_after(text, length);
		col += width;
	}
	return col;
}

int area_span(struct area area, int col, int row, struct style style, struct span text)
{
	struct buffer scratch = {0};
	col = draw_printable(area, col, row, style, make_printable(text, &scratch));
	buffer_finish(&scratch);
	return col;
}

int area_text(struct area area, int col, int row, struct style style, const char *text)
{
	return area_span(area, col, row, style, span_of(text));
}

int area_printf(struct area area, int col, int row, struct style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	col = area_text(area, col, row, style, text);
	free(text);
	return col;
}

int area_text_fitted(struct area area, int col, int row, struct style style, const char *text)
{
	if (col >= area.cols)
		return col;
	struct buffer scratch = {0};
	struct buffer fitted = {0};
	text_append_fitted(&fitted, make_printable(span_of(text), &scratch), area.cols - col,
	                   ELLIPSIS);
	col = draw_printable(area, col, row, style, buffer_span(&fitted));
	buffer_finish(&fitted);
	buffer_finish(&scratch);
	return col;
}

void area_repeat(struct area area, struct style style, const char *grapheme)
{
	struct buffer scratch = {0};
	uint32_t glyph = canvas_glyph(area.canvas, make_printable(span_of(grapheme), &scratch));
	buffer_finish(&scratch);
	style.link = 0;
	for (int row = 0; row < area.rows; row++) {
		area_make_room(area, 0, row, area.cols);
		struct cell *cells = area_cells(area, row);
		for (int col = 0; col < area.cols; col++)
			cells[col] =
				(struct cell){glyph, 1, keep_background(style, cells[col].style)};
	}
}

int area_text_right(struct area area, int row, struct style style, const char *text)
{
	int col = MAX(area.cols - drawn_width(text), 0);
	area_text_fitted(area, col, row, style, text);
	return col;
}

int drawn_span_width(struct span text)
{
	struct buffer scratch = {0};
	int width = text_width(make_printable(text, &scratch));
	buffer_finish(&scratch);
	return width;
}

int drawn_width(const char *text)
{
	return drawn_span_width(span_of(text));
}
