/* Copying the cells of a terminal, or of another canvas, onto a canvas. */
#include "tty/canvas_private.h"

#include <strings.h>
#include <sys/param.h>

#include "term/pictures/placeholder.h"

/* A frame's cost grows with its links' targets, so past this many bytes they become plain text. */
enum {
	LINK_BYTES_PER_AREA = 32 << 10,
	LINK_BYTES_PER_CELL = 32,
};

struct line_copier {
	struct canvas *canvas;
	const struct terminal *terminal;
	uint32_t their_link, our_link; /* of the last cell that was copied */
	int64_t link_bytes_left;
	uint32_t their_picture, our_picture; /* likewise */
	struct picture_tile placeholder;     /* the last in this row */
};

/* Any other scheme would have a click open a file, or start a program, on the user's machine. */
static bool is_web_link(const char *uri)
{
	static const char *const schemes[] = {"https://", "http://", "ftp://", "mailto:"};
	for (size_t i = 0; i < COUNT_OF(schemes); i++) {
		if (strncasecmp(uri, schemes[i], strlen(schemes[i])) == 0)
			return true;
	}
	return false;
}

static uint32_t copy_link(struct line_copier *copier, uint32_t link)
{
	if (link != copier->their_link) {
		const char *uri =
			copier->link_bytes_left > 0 ? terminal_link(copier->terminal, link) : NULL;
		copier->their_link = link;
		copier->our_link = 0;
		if (uri && is_web_link(uri)) {
			copier->link_bytes_left -= (int64_t)strlen(uri);
			copier->our_link = intern(&copier->canvas->strings, span_of(uri));
		}
	}
	return copier->our_link;
}

/* A tile whose picture has been forgotten is a blank. */
static struct cell copy_tile(struct line_copier *copier, const struct picture_store *theirs,
                             struct picture_tile tile)
{
	if (tile.picture != copier->their_picture) {
		struct image *image;
		const struct picture *picture = picture_store_picture(theirs, tile.picture, &image);
		copier->their_picture = tile.picture;
		copier->our_picture = 0;
		if (picture)
			copier->our_picture =
				picture_store_add(&copier->canvas->pictures,
			                          &(struct picture){picture->layout}, image);
	}
	tile.picture = copier->our_picture;
	return tile.picture ? tile_cell(tile) : (struct cell){.width = 1};
}

/* A placeholder never stays text: the outer terminal would show another pane's picture for it. */
static void copy_grapheme(struct line_copier *copier, struct span text, struct cell *cell)
{
	if (!placeholder_read(text, cell->style.foreground, &copier->placeholder)) {
		cell->glyph = canvas_glyph(copier->canvas, text);
		return;
	}
	struct picture_tile tile = copier->placeholder;
	tile.picture = terminal_named_picture(copier->terminal, tile.picture);
	*cell = copy_tile(copier, terminal_pictures(copier->terminal), tile);
}

/* Makes room for `count` cells and over all else that the row holds. Returns how many that is. */
static int begin_row(struct area area, int row, int count)
{
	int cols =
		MIN(MAX(canvas_row_extent(area.canvas, area.y + row) - area.x, count), area.cols);
	area_make_room(area, 0, row, cols);
	return cols;
}

/* Blanks what follows the `count` cells that were copied, and wide graphemes cut by an edge. */
static void finish_row(struct cell *cells, int count, int cols)
{
	if (cols == 0)
		return;
	cells_blank(cells + count, cols - count, (struct style){0});
	if (cells[0].width == 0)
		cells_blank(&cells[0], 1, cells[0].style);
	if (cells[cols - 1].width == 2)
		cells_blank(&cells[cols - 1], 1, cells[cols - 1].style);
}

static void copy_line(struct line_copier *copier, const struct line *line, int first_col,
                      struct area area, int row)
{
	int count = MAX(MIN(line->length - first_col, area.cols), 0);
	int cols = begin_row(area, row, count);
	struct cell *cells = area_cells(area, row);
	if (count > 0)
		memcpy(cells, &line->cells[first_col], count * sizeof(*cells));
	copier->placeholder = (struct picture_tile){0};
	for (int col = 0; col < count; col++) {
		struct cell *cell = &cells[col];
		if (cell->glyph == ' ') {
			cell->glyph = 0;
		} else if (cell->glyph >= PLACEHOLDER) {
			char scratch[UTF8_MAX_LENGTH];
			copy_grapheme(copier, line_cell_text(line, first_col + col, scratch), cell);
		} else if (cell_is_tile(cell)) {
			*cell = copy_tile(copier, terminal_pictures(copier->terminal),
			                  cell_tile(cell));
		}
		if (cell->width == 0 && col > 0)
			cell->style = cell[-1].style;
		else if (cell->style.link != 0 || copier->their_link != 0)
			cell->style.link = copy_link(copier, cell->style.link);
	}
	finish_row(cells, count, cols);
}

static uint32_t recolor(const uint32_t *changed, uint32_t color, int default_slot)
{
	int slot = color & COLOR_INDEXED ? (int)(color & COLOR_VALUE_MASK) : default_slot;
	return !(color & COLOR_RGB) && slot >= 0 && changed[slot] ? changed[slot] : color;
}

/* A program's palette holds in its own pane alone, so its colours are drawn as plain RGB. */
static void apply_changed_colors(struct area area, int row, const uint32_t *changed)
{
	int cols = changed[COLOR_SLOT_BACKGROUND] ? area.cols : begin_row(area, row, 0);
	area_make_room(area, 0, row, cols);
	struct cell *cells = area_cells(area, row);
	for (int col = 0; col < cols; col++) {
		struct style *style = &cells[col].style;
		if (cell_is_tile(&cells[col]))
			continue;
		style->foreground = recolor(changed, style->foreground, COLOR_SLOT_FOREGROUND);
		style->background = recolor(changed, style->background, COLOR_SLOT_BACKGROUND);
		style->underline_color = recolor(changed, style->underline_color, -1);
	}
}

void area_terminal(struct area area, const struct terminal *terminal, int64_t first_line,
                   int first_col)
{
	if (area.cols == 0)
		return;
	struct line_copier copier = {
		.canvas = area.canvas,
		.terminal = terminal,
		.link_bytes_left =
			LINK_BYTES_PER_AREA + (int64_t)area.cols * area.rows * LINK_BYTES_PER_CELL,
	};
	for (int row = 0; row < area.rows; row++)
		copy_line(&copier, terminal_line_to_draw(terminal, first_line + row),
		          MAX(first_col, 0), area, row);
	const uint32_t *changed = terminal_changed_colors(terminal);
	for (int row = 0; changed && row < area.rows; row++)
		apply_changed_colors(area, row, changed);
	if (terminal_modes(terminal)->reverse_video)
		area_highlight(area, (struct style){.attributes = ATTRIBUTE_REVERSE});
}

static struct cell adopt_cell(struct line_copier *copier, const struct canvas *source,
                              struct cell cell)
{
	char scratch[UTF8_MAX_LENGTH];
	if (cell_is_tile(&cell))
		return copy_tile(copier, &source->pictures, cell_tile(&cell));
	if (cell.glyph >= GLYPH_CLUSTER)
		cell.glyph = canvas_glyph(copier->canvas, canvas_cell_text(source, &cell, scratch));
	if (cell.style.link != copier->their_link) {
		const char *uri = canvas_link(source, cell.style.link);
		copier->their_link = cell.style.link;
		copier->our_link = uri ? intern(&copier->canvas->strings, span_of(uri)) : 0;
	}
	cell.style.link = copier->our_link;
	return cell;
}

void area_canvas(struct area area, const struct canvas *source)
{
	struct line_copier copier = {.canvas = area.canvas};
	for (int row = 0; row < area.rows && area.cols > 0; row++) {
		struct cell *cells = area_cells(area, row);
		int count = row < source->rows ? MIN(canvas_row_extent(source, row), area.cols) : 0;
		int cols = begin_row(area, row, count);
		for (int col = 0; col < count; col++)
			cells[col] = adopt_cell(&copier, source, canvas_row(source, row)[col]);
		finish_row(cells, count, cols);
	}
}

void area_picture(struct area area, const struct picture_layout *layout, struct image *image)
{
	uint32_t id = picture_store_add(&area.canvas->pictures, &(struct picture){*layout}, image);
	area = area_part(area, 0, 0, (int)layout->cols, (int)layout->rows);
	for (int row = 0; row < area.rows; row++) {
		area_make_room(area, 0, row, area.cols);
		for (int col = 0; col < area.cols; col++)
			area_cells(area, row)[col] = tile_cell((struct picture_tile){id, row, col});
	}
}
