#include "tty/canvas_private.h"

#include <stdlib.h>
#include <sys/param.h>

#include "term/model/tile.h"

struct canvas *canvas_create(int cols, int rows)
{
	struct canvas *canvas = xcalloc(1, sizeof(*canvas));
	canvas_resize(canvas, cols, rows);
	return canvas;
}

void canvas_destroy(struct canvas *canvas)
{
	if (!canvas)
		return;
	intern_finish(&canvas->strings);
	picture_store_finish(&canvas->pictures);
	free(canvas->cells);
	free(canvas->extents);
	free(canvas);
}

void canvas_resize(struct canvas *canvas, int cols, int rows)
{
	canvas->cols = MAX(cols, 1);
	canvas->rows = MAX(rows, 1);
	canvas->cells = xreallocarray(canvas->cells, (size_t)canvas->cols * canvas->rows,
	                              sizeof(*canvas->cells));
	canvas->extents = xreallocarray(canvas->extents, canvas->rows, sizeof(*canvas->extents));
	for (int row = 0; row < canvas->rows; row++)
		canvas->extents[row] = canvas->cols;
	canvas_clear(canvas);
}

void canvas_clear(struct canvas *canvas)
{
	for (int row = 0; row < canvas->rows; row++) {
		cells_blank(area_cells(canvas_area(canvas), row), canvas->extents[row],
		            (struct style){0});
		canvas->extents[row] = 0;
	}
	canvas_hide_cursor(canvas);
	canvas->uncovered = (struct area){0};
	picture_store_finish(&canvas->pictures);
	if (intern_is_crowded(&canvas->strings)) {
		intern_finish(&canvas->strings);
		canvas->epoch++;
	}
}

void cells_blank(struct cell *cells, int count, struct style style)
{
	/* Copied as bytes, since compilers store a struct with bit-fields one field at a time. */
	const struct cell blank = {.width = 1, .style = style};
	for (int i = 0; i < count; i++)
		memcpy(&cells[i], &blank, sizeof(blank));
}

struct area canvas_area(struct canvas *canvas)
{
	return (struct area){canvas, 0, 0, canvas->cols, canvas->rows};
}

struct area area_part(struct area area, int col, int row, int cols, int rows)
{
	int left = MIN(MAX(col, 0), area.cols);
	int top = MIN(MAX(row, 0), area.rows);
	int right = MAX(MIN(col + cols, area.cols), left);
	int bottom = MAX(MIN(row + rows, area.rows), top);
	return (struct area){area.canvas, area.x + left, area.y + top, right - left, bottom - top};
}

struct area area_row(struct area area, int row)
{
	return area_part(area, 0, row, area.cols, 1);
}

bool area_contains(struct area area, int x, int y)
{
	return x >= area.x && x < area.x + area.cols && y >= area.y && y < area.y + area.rows;
}

struct cell *area_cells(struct area area, int row)
{
	return &area.canvas->cells[(size_t)(area.y + row) * area.canvas->cols + area.x];
}

static void split_wide(struct cell *second_half)
{
	if (second_half->width == 0)
		cells_blank(second_half - 1, 2, second_half->style);
}

static void note_drawing(struct area area, int row, int col, int end)
{
	int *extent = &area.canvas->extents[area.y + row];
	*extent = MAX(*extent, area.x + end);
	struct area *uncovered = &area.canvas->uncovered;
	if (area.x + end > uncovered->x &&
	    area_contains(*uncovered, MAX(area.x + col, uncovered->x), area.y + row))
		*uncovered = (struct area){0};
}

void area_mark_uncovered(struct area area)
{
	area.canvas->uncovered = area;
}

bool area_is_uncovered(struct area area)
{
	struct area marked = area.canvas->uncovered;
	return marked.canvas && marked.x == area.x && marked.y == area.y &&
	       marked.cols == area.cols && marked.rows == area.rows;
}

void area_make_room(struct area area, int col, int row, int count)
{
	if (count <= 0)
		return;
	struct cell *cells = area_cells(area, row);
	note_drawing(area, row, col, col + count);
	split_wide(&cells[col]);
	if (area.x + col + count < area.canvas->cols)
		split_wide(&cells[col + count]);
}

void area_fill(struct area area, struct style style)
{
	style.link = 0;
	for (int row = 0; row < area.rows; row++) {
		area_make_room(area, 0, row, area.cols);
		cells_blank(area_cells(area, row), area.cols, style);
	}
}

static void lay_over(struct style *style, struct style top)
{
	if (top.background != COLOR_DEFAULT) {
		style->background = top.background;
		style->attributes &= ~ATTRIBUTE_REVERSE;
	}
	if (top.foreground != COLOR_DEFAULT)
		style->foreground = top.foreground;
	if (top.underline != UNDERLINE_NONE)
		style->underline = top.underline;
	/* Reverse video must also stand out from text that is reversed already. */
	style->attributes ^= top.attributes & ATTRIBUTE_REVERSE;
	style->attributes |= top.attributes & ~ATTRIBUTE_REVERSE;
}

void area_highlight(struct area area, struct style style)
{
	for (int row = 0; row < area.rows; row++) {
		struct cell *cells = area_cells(area, row);
		note_drawing(area, row, 0, MIN(area.cols + 1, area.canvas->cols - area.x));
		for (int col = 0; col < area.cols; col++) {
			if (cells[col].width == 0 || cell_is_tile(&cells[col]))
				continue;
			lay_over(&cells[col].style, style);
			if (cells[col].width == 2)
				cells[col + 1].style = cells[col].style;
		}
	}
}

void area_set_cursor(struct area area, int col, int row, enum cursor_shape shape)
{
	if (!area_contains(area, area.x + col, area.y + row)) {
		canvas_hide_cursor(area.canvas);
		return;
	}
	area.canvas->cursor = (struct terminal_cursor){
		.row = area.y + row, .col = area.x + col, .visible = true, .shape = shape};
}

void area_copy_cursor(struct area area, struct terminal_cursor cursor)
{
	area_set_cursor(area, cursor.col, cursor.row, cursor.shape);
	area.canvas->cursor.visible &= cursor.visible;
	area.canvas->cursor.color = cursor.color;
}

void canvas_hide_cursor(struct canvas *canvas)
{
	canvas->cursor = (struct terminal_cursor){.row = -1};
}

int canvas_cols(const struct canvas *canvas)
{
	return canvas->cols;
}

int canvas_rows(const struct canvas *canvas)
{
	return canvas->rows;
}

struct terminal_cursor canvas_cursor(const struct canvas *canvas)
{
	return canvas->cursor;
}

const struct cell *canvas_row(const struct canvas *canvas, int row)
{
	return &canvas->cells[(size_t)row * canvas->cols];
}

int canvas_row_extent(const struct canvas *canvas, int row)
{
	return canvas->extents[row];
}

uint64_t canvas_epoch(const struct canvas *canvas)
{
	return canvas->epoch;
}

uint32_t canvas_glyph(struct canvas *canvas, struct span grapheme)
{
	uint32_t first;
	bool single = utf8_decode(grapheme, &first) == grapheme.length;
	if (!single && grapheme.length <= GRAPHEME_MAX_LENGTH) {
		uint32_t number = intern(&canvas->strings, grapheme);
		if (number != 0)
			return GLYPH_CLUSTER + number;
	}
	return first == ' ' ? 0 : first;
}

struct span canvas_cell_text(const struct canvas *canvas, const struct cell *cell,
                             char scratch[UTF8_MAX_LENGTH])
{
	if (cell->glyph >= GLYPH_CLUSTER)
		return span_of(intern_text(&canvas->strings, cell->glyph - GLYPH_CLUSTER));
	if (cell->glyph == 0)
		return (struct span){" ", cell->width};
	return (struct span){scratch, utf8_write(cell->glyph, scratch)};
}

const struct picture_store *canvas_pictures(const struct canvas *canvas)
{
	return &canvas->pictures;
}

const char *canvas_link(const struct canvas *canvas, uint32_t link)
{
	return link ? intern_text(&canvas->strings, link) : NULL;
}

char *canvas_dump(const struct canvas *canvas)
{
	struct buffer text = {0};
	for (int row = 0; row < canvas->rows; row++) {
		const struct cell *cells = canvas_row(canvas, row);
		int length = canvas->cols;
		while (length > 0 && cells[length - 1].glyph == 0)
			length--;
		for (int col = 0; col < length; col++) {
			char scratch[UTF8_MAX_LENGTH];
			buffer_append_span(&text, canvas_cell_text(canvas, &cells[col], scratch));
		}
		buffer_append_byte(&text, '\n');
	}
	return buffer_take(&text);
}
