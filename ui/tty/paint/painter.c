#include "tty/paint/painter.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tty/paint/color.h"
#include "tty/paint/glyph.h"
#include "tty/paint/overlay.h"
#include "tty/paint/pen.h"
#include "tty/paint/scroll.h"

enum {
	FEWEST_SCROLLED_ROWS = 3,
	/* Below these, sending the cells is shorter than the sequence that would stand for them. */
	SHORTEST_SKIP = 5,
	SHORTEST_ERASE = 10,
	SHORTEST_ERASE_TO_END = 3,
};

static const struct style PLAIN = {0};
static const struct cell BLANK = {.width = 1};
/* Equal to no cell of any canvas: stands where we cannot tell what the terminal shows. */
static const struct cell UNKNOWN = {.width = 3};

struct painter {
	struct pen pen;
	struct picture_overlay overlay;
	const struct cell *frame; /* the cells that are being painted */
	bool valid;
	struct cell *shown;
	int *extents; /* of the rows shown, as in canvas_row_extent */
	int cols, rows;
	uint64_t epoch;
	bool cursor_visible;
	uint32_t cursor_color;
	enum cursor_shape cursor_shape;
};

struct painter *painter_create(const struct capabilities *capabilities)
{
	struct painter *painter = xcalloc(1, sizeof(*painter));
	painter->pen.capabilities = capabilities;
	return painter;
}

void painter_destroy(struct painter *painter)
{
	if (!painter)
		return;
	overlay_finish(&painter->overlay);
	free(painter->shown);
	free(painter->extents);
	free(painter);
}

void painter_show_pictures(struct painter *painter, struct gallery *gallery,
                           const struct picture_settings *settings)
{
	painter->overlay.gallery = gallery;
	painter->overlay.settings = *settings;
}

bool painter_has_placed_pictures(const struct painter *painter)
{
	return painter->overlay.placements.length > 0;
}

void painter_invalidate(struct painter *painter)
{
	painter->valid = false;
}

static bool same_cells(const struct cell *left, const struct cell *right, int count)
{
	return memcmp(left, right, count * sizeof(*left)) == 0;
}

static struct cell *shown_row(const struct painter *painter, int row)
{
	return &painter->shown[(size_t)row * painter->cols];
}

static const struct cell *frame_row(const struct painter *painter, int row)
{
	return &painter->frame[(size_t)row * painter->cols];
}

static void start_afresh(struct painter *painter, const struct canvas *canvas)
{
	struct pen *pen = &painter->pen;
	painter->cols = canvas_cols(canvas);
	painter->rows = canvas_rows(canvas);
	painter->epoch = canvas_epoch(canvas);
	int count = painter->cols * painter->rows;
	painter->shown = xreallocarray(painter->shown, count, sizeof(*painter->shown));
	cells_blank(painter->shown, count, PLAIN);
	free(painter->extents);
	painter->extents = xcalloc(painter->rows, sizeof(*painter->extents));
	/* Erasing from the top, since some terminals save the screen to history on a full clear. */
	buffer_append_text(pen->out, "\033[?25l\033[0m\033[H\033[K\033[B\033[J");
	if (painter->cursor_shape != CURSOR_DEFAULT)
		buffer_append_text(pen->out, "\033[0 q");
	pen->asked = pen->shown = PLAIN;
	pen->row = pen->col = PEN_LOST;
	painter->cursor_visible = false;
	if (painter->cursor_color != COLOR_DEFAULT)
		painter->cursor_color = COLOR_INDEXED; /* equal to none that a program can set */
	painter->cursor_shape = CURSOR_DEFAULT;
	painter->valid = true;
}

static void apply_scroll(struct painter *painter, struct scroll scroll)
{
	struct pen *pen = &painter->pen;
	bool up = scroll.distance > 0;
	int count = abs(scroll.distance);
	buffer_printf(pen->out, "\033[%d;%dr", scroll.top + 1, scroll.bottom + 1);
	pen->row = PEN_LOST;
	pen_move(pen, up ? scroll.bottom : scroll.top, 0);
	for (int i = 0; i < count; i++)
		buffer_append_text(pen->out, up ? "\n" : "\033M");
	buffer_append_text(pen->out, "\033[r");
	pen->row = PEN_LOST;

	int kept = scroll.bottom - scroll.top + 1 - count;
	struct cell *top = shown_row(painter, scroll.top);
	struct cell *lower = shown_row(painter, scroll.top + count);
	memmove(up ? top : lower, up ? lower : top, sizeof(*top) * kept * painter->cols);
	cells_blank(up ? shown_row(painter, scroll.top + kept) : top, count * painter->cols, PLAIN);
	for (int row = scroll.top; row <= scroll.bottom; row++)
		painter->extents[row] = painter->cols;
}

static void forget_cells(struct painter *painter, int row, int col, int count)
{
	struct cell *shown = shown_row(painter, row);
	for (int end = MIN(col + count, painter->cols); col < end; col++)
		shown[col] = UNKNOWN;
}

/* Records what was just sent. Terminals differ on what is left of a wide grapheme that is cut. */
static void record(struct painter *painter, int row, int col, const struct cell *cells, int count)
{
	struct cell *shown = shown_row(painter, row);
	memcpy(&shown[col], cells, count * sizeof(*cells));
	if (col + count < painter->cols && shown[col + count].width == 0)
		forget_cells(painter, row, col + count, 1);
}

static void put_ascii_lookalike(struct pen *pen, struct span text, int width)
{
	uint32_t first;
	utf8_decode(text, &first);
	buffer_append_byte(pen->out, glyph_to_ascii(first));
	if (width == 2)
		buffer_append_byte(pen->out, ' ');
}

/*
 * The terminal may draw this grapheme narrower than we do, or wider. So its cells are blanked
 * first, those that it may spill into are painted again, and the cursor is placed anew.
 */
static void put_uncertain(struct painter *painter, struct span text, int width)
{
	struct pen *pen = &painter->pen;
	int row = pen->row;
	int col = pen->col;
	buffer_append(pen->out, "  ", width);
	pen->col = col + width < painter->cols ? col + width : PEN_LOST;
	pen_move(pen, row, col);
	buffer_append_span(pen->out, text);
	pen->col = PEN_LOST;

	int widest = 0;
	for (size_t i = 0; i < text.length; i++)
		widest += (text.data[i] & 0xc0) != 0x80 ? 2 : 0;
	forget_cells(painter, row, col + width, widest - width);
}

/* Sends the cell under the pen. */
static void put_cell(struct painter *painter, const struct cell *cell)
{
	struct pen *pen = &painter->pen;
	bool is_block =
		cell->glyph >= 0x2580 && (cell->glyph <= 0x259f || cell->glyph >> 8 == 0x1fb);
	struct style style =
		is_block ? style_for_blocks(cell->style, pen->capabilities) : cell->style;
	if (!cell_is_tile(cell))
		pen_set_style(pen, &style);
	record(painter, pen->row, pen->col, cell, cell->width);
	if (cell_is_tile(cell)) {
		overlay_put_tile(&painter->overlay, pen, cell_tile(cell));
	} else if (cell->glyph < 0x80) {
		buffer_append_byte(pen->out, cell->glyph ? (char)cell->glyph : ' ');
	} else {
		char scratch[UTF8_MAX_LENGTH];
		struct span text = canvas_cell_text(pen->canvas, cell, scratch);
		if (!pen->capabilities->unicode) {
			put_ascii_lookalike(pen, text, cell->width);
		} else if (glyph_width_is_certain(cell->glyph)) {
			buffer_append_span(pen->out, text);
		} else {
			put_uncertain(painter, text, cell->width);
			return;
		}
	}
	pen->col = pen->col + cell->width < painter->cols ? pen->col + cell->width : PEN_LOST;
}

static void advance_to(struct painter *painter, const struct cell *cells, int row, int col)
{
	struct pen *pen = &painter->pen;
	if (pen->row == row && pen->col != PEN_LOST && col - pen->col < SHORTEST_SKIP) {
		while (pen->col < col && cells[pen->col].width == 1 &&
		       cells[pen->col].glyph < 0x80 &&
		       style_equals(&cells[pen->col].style, &pen->asked))
			put_cell(painter, &cells[pen->col]);
	}
	pen_move(pen, row, col);
}

/* Erases the blanks that start under the pen, if that pays. Returns how many, or 0. */
static int erase_blanks(struct painter *painter, const struct cell *cells)
{
	struct pen *pen = &painter->pen;
	const struct cell *shown = shown_row(painter, pen->row);
	int end = pen->col;
	int stale = 0;
	for (; end < painter->cols && same_cells(&cells[end], &BLANK, 1); end++) {
		if (!same_cells(&shown[end], &BLANK, 1))
			stale = end - pen->col + 1;
	}
	bool to_end = end == painter->cols && stale >= SHORTEST_ERASE_TO_END;
	if (!to_end && (stale < SHORTEST_ERASE || !pen->capabilities->erase_characters))
		return 0;
	pen_set_style(pen, &PLAIN);
	pen_command(pen, to_end ? 1 : stale, to_end ? 'K' : 'X');
	record(painter, pen->row, pen->col, &cells[pen->col], stale);
	return stale;
}

static void paint_row(struct painter *painter, const struct cell *cells, int row)
{
	const struct cell *shown = shown_row(painter, row);
	for (int col = 0; col < painter->cols;) {
		int width = cells[col].width;
		if (same_cells(&cells[col], &shown[col], 1) &&
		    (width == 1 || same_cells(&cells[col + 1], &shown[col + 1], 1))) {
			col += width;
			continue;
		}
		advance_to(painter, cells, row, col);
		int erased = cells[col].glyph == 0 ? erase_blanks(painter, cells) : 0;
		if (erased == 0)
			put_cell(painter, &cells[col]);
		col += erased ? erased : width;
	}
}

static bool row_changed(const struct painter *painter, const struct canvas *canvas, int row)
{
	int count = MAX(canvas_row_extent(canvas, row), painter->extents[row]);
	return !same_cells(frame_row(painter, row), shown_row(painter, row), count);
}

static void show_cursor(struct painter *painter, bool visible)
{
	if (visible != painter->cursor_visible)
		buffer_append_text(painter->pen.out, visible ? "\033[?25h" : "\033[?25l");
	painter->cursor_visible = visible;
}

static void color_cursor(struct painter *painter, uint32_t color, struct buffer *out)
{
	if (color == painter->cursor_color)
		return;
	if (color == COLOR_DEFAULT)
		buffer_append_text(out, "\033]112\033\\");
	else
		buffer_printf(out, "\033]12;#%06x\033\\", color & COLOR_VALUE_MASK);
	painter->cursor_color = color;
}

bool painter_has_colored_cursor(const struct painter *painter)
{
	return painter->cursor_color != COLOR_DEFAULT;
}

static void place_cursor(struct painter *painter, struct terminal_cursor cursor)
{
	struct pen *pen = &painter->pen;
	/* Input methods show their window at the cursor, even while it is hidden. */
	if (cursor.row >= 0)
		pen_move(pen, cursor.row, cursor.col);
	if (pen->capabilities->tolerant)
		color_cursor(painter, cursor.color, pen->out);
	if (cursor.visible) {
		if (cursor.shape != painter->cursor_shape && pen->capabilities->tolerant) {
			buffer_printf(pen->out, "\033[%d q", (int)cursor.shape);
			painter->cursor_shape = cursor.shape;
		}
	}
	show_cursor(painter, cursor.visible);
}

/* The rows from the first that changed to the last. */
struct damage {
	int first, end, count;
};

static struct damage find_damage(const struct painter *painter, const struct canvas *canvas,
                                 int first, int end)
{
	struct damage damage = {0};
	for (int row = first; row < end; row++) {
		if (!row_changed(painter, canvas, row))
			continue;
		if (damage.count++ == 0)
			damage.first = row;
		damage.end = row + 1;
	}
	return damage;
}

static void scroll_if_cheaper(struct painter *painter, struct damage damage)
{
	struct scroll scroll;
	/* Terminals differ on what becomes of pixels when a part of the screen scrolls. */
	if (damage.count < FEWEST_SCROLLED_ROWS || !painter->pen.capabilities->scroll_regions ||
	    painter->overlay.had_pixels ||
	    !scroll_detect(shown_row(painter, damage.first), frame_row(painter, damage.first),
	                   painter->cols, damage.end - damage.first, &scroll))
		return;
	scroll.top += damage.first;
	scroll.bottom += damage.first;
	apply_scroll(painter, scroll);
}

/* Looks for changes in the rows from `first` up to `end`. */
static void paint(struct painter *painter, const struct canvas *canvas, int first, int end,
                  struct buffer *out)
{
	struct pen *pen = &painter->pen;
	pen->canvas = canvas;
	pen->out = out;
	painter->frame = overlay_begin_frame(&painter->overlay, pen);
	bool afresh = !painter->valid || painter->cols != canvas_cols(canvas) ||
	              painter->rows != canvas_rows(canvas) ||
	              painter->epoch != canvas_epoch(canvas);
	struct damage damage = afresh ? (struct damage){0, canvas_rows(canvas), canvas_rows(canvas)}
	                              : find_damage(painter, canvas, first, end);
	/* An echoed key goes out bare: there is nothing in it to tear or to flicker. */
	bool large = damage.count > 1;
	bool synchronized = large && pen->capabilities->synchronized_output;

	if (synchronized)
		buffer_append_text(out, "\033[?2026h");
	if (afresh) {
		start_afresh(painter, canvas);
	} else if (large) {
		if (!synchronized)
			show_cursor(painter, false);
		scroll_if_cheaper(painter, damage);
	}
	for (int row = damage.first; row < damage.end; row++) {
		if (row_changed(painter, canvas, row))
			paint_row(painter, frame_row(painter, row), row);
	}
	for (int row = 0; row < painter->rows; row++)
		painter->extents[row] = canvas_row_extent(canvas, row);
	pen_set_style(pen, &PLAIN);
	overlay_end_frame(&painter->overlay, pen, afresh);
	place_cursor(painter, canvas_cursor(canvas));
	if (synchronized)
		buffer_append_text(out, "\033[?2026l");
}

void painter_paint(struct painter *painter, const struct canvas *canvas, struct buffer *out)
{
	paint(painter, canvas, 0, canvas_rows(canvas), out);
}

void painter_paint_row(struct painter *painter, const struct canvas *canvas, int row,
                       struct buffer *out)
{
	/* A picture's cells change when it has been decoded, with no change to the canvas. */
	if (canvas_pictures(canvas)->pictures.count > 0)
		painter_paint(painter, canvas, out);
	else
		paint(painter, canvas, row, row + 1, out);
}
