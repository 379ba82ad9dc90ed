#include "tty/paint/overlay.h"

#include <stdlib.h>
#include <sys/param.h>

#include "term/pictures/placeholder.h"

enum {
	/* xterm cuts off a Sixel image that is wider or taller. */
	MOST_PIXELS_ACROSS = 1000
};

void overlay_finish(struct picture_overlay *overlay)
{
	free(overlay->cells);
	free(overlay->due);
	buffer_finish(&overlay->placements);
}

static struct cell resolve(struct picture_overlay *overlay, const struct rendition *rendition,
                           struct picture_tile tile, int row)
{
	if (!rendition || tile.row >= (int)rendition->layout.rows ||
	    tile.col >= (int)rendition->layout.cols)
		return (struct cell){.width = 1};
	enum picture_method method = rendition->settings.method;
	/* These two move the cursor as they draw, which on the last row could scroll the screen. */
	bool scrolls = method == PICTURES_SIXEL || method == PICTURES_ITERM2;
	if (method == PICTURES_BLOCKS || (scrolls && row == overlay->rows - 1))
		return rendition_block(rendition, tile);
	overlay->has_pixels |= method != PICTURES_PLACEHOLDERS;
	return tile_cell((struct picture_tile){rendition->number, tile.row, tile.col});
}

static void resolve_row(struct picture_overlay *overlay, struct pen *pen, int row)
{
	struct cell *cells = &overlay->cells[(size_t)row * overlay->cols];
	const struct rendition *rendition = NULL;
	uint32_t id = 0;
	for (int col = 0; col < overlay->cols; col++) {
		if (!cell_is_tile(&cells[col]))
			continue;
		struct picture_tile tile = cell_tile(&cells[col]);
		if (tile.picture != id && overlay->gallery)
			rendition = gallery_find(overlay->gallery, canvas_pictures(pen->canvas),
			                         tile.picture, row - tile.row, col - tile.col,
			                         pen->out);
		id = tile.picture;
		cells[col] = resolve(overlay, rendition, tile, row);
	}
}

const struct cell *overlay_begin_frame(struct picture_overlay *overlay, struct pen *pen)
{
	const struct picture_store *pictures = canvas_pictures(pen->canvas);
	overlay->had_pixels = overlay->has_pixels;
	overlay->has_pixels = false;
	if (overlay->gallery)
		gallery_begin_frame(overlay->gallery, &overlay->settings, pen->out);
	if (pictures->pictures.count == 0)
		return canvas_row(pen->canvas, 0);

	overlay->cols = canvas_cols(pen->canvas);
	overlay->rows = canvas_rows(pen->canvas);
	size_t count = (size_t)overlay->cols * overlay->rows;
	overlay->cells = xreallocarray(overlay->cells, count, sizeof(struct cell));
	memcpy(overlay->cells, canvas_row(pen->canvas, 0), count * sizeof(struct cell));
	overlay->due = memset(xreallocarray(overlay->due, count, sizeof(bool)), 0, count);
	for (int row = 0; row < overlay->rows; row++)
		resolve_row(overlay, pen, row);
	if (overlay->gallery)
		gallery_end_frame(overlay->gallery, pictures, pen->out);
	return overlay->cells;
}

void overlay_put_tile(struct picture_overlay *overlay, struct pen *pen, struct picture_tile tile)
{
	if (overlay->settings.method != PICTURES_PLACEHOLDERS) {
		pen_set_style(pen, &(struct style){0});
		buffer_append_byte(pen->out, ' ');
		overlay->due[pen->row * overlay->cols + pen->col] = true;
		return;
	}
	pen_set_style(pen, &(struct style){COLOR_RGB | tile.picture});
	const uint32_t text[] = {PLACEHOLDER, placeholder_mark(tile.row),
	                         placeholder_mark(tile.col)};
	for (size_t i = 0; i < COUNT_OF(text); i++)
		utf8_append(pen->out, text[i]);
}

/* How many cells from `at` on, up to `most`, are due and show `tile` and those to its right. */
static int count_due(const struct picture_overlay *overlay, int at, struct picture_tile tile,
                     int most)
{
	int count = 0;
	while (count < most && overlay->due[at + count] &&
	       cell_continues(&overlay->cells[at + count], tile, count))
		count++;
	return count;
}

/* Draws the largest rectangle of due tiles that has its top left corner at that cell. */
static void draw_rectangle(struct picture_overlay *overlay, int row, int col, struct buffer *out)
{
	struct cell_size cell = overlay->settings.cell;
	int at = row * overlay->cols + col;
	struct picture_tile first = cell_tile(&overlay->cells[at]);
	int most = overlay->settings.method == PICTURES_SIXEL ? MOST_PIXELS_ACROSS : INT32_MAX;
	int cols = count_due(overlay, at, first, MIN(overlay->cols - col, most / cell.width));
	int rows = 0;
	for (struct picture_tile tile = first;
	     rows < MIN(overlay->rows - row, most / cell.height) &&
	     count_due(overlay, at, tile, cols) == cols;
	     tile.row++, rows++, at += overlay->cols)
		memset(&overlay->due[at], false, cols);
	buffer_printf(out, "\033[%d;%dH", row + 1, col + 1);
	rendition_draw(gallery_rendition(overlay->gallery, first.picture), first, cols, rows, out);
}

static void draw_due(struct picture_overlay *overlay, bool all, struct buffer *out)
{
	int count = overlay->has_pixels ? overlay->cols * overlay->rows : 0;
	for (int at = 0; at < count && all; at++)
		overlay->due[at] = cell_is_tile(&overlay->cells[at]);
	for (int at = 0; at < count; at++) {
		if (overlay->due[at])
			draw_rectangle(overlay, at / overlay->cols, at % overlay->cols, out);
	}
}

/* Text does not erase a kitty placement, so all are replaced when any differs. They are short. */
static void update_placements(struct picture_overlay *overlay, bool afresh, struct buffer *out)
{
	struct buffer placements = {0};
	draw_due(overlay, true, &placements);
	if (afresh || strcmp(buffer_text(&placements), buffer_text(&overlay->placements)) != 0) {
		if (overlay->placements.length > 0)
			buffer_append_text(out, "\033_Gq=2,a=d\033\\");
		buffer_append_span(out, buffer_span(&placements));
	}
	buffer_finish(&overlay->placements);
	overlay->placements = placements;
}

void overlay_end_frame(struct picture_overlay *overlay, struct pen *pen, bool afresh)
{
	size_t before = pen->out->length;
	if (overlay->settings.method == PICTURES_KITTY)
		update_placements(overlay, afresh, pen->out);
	else
		draw_due(overlay, false, pen->out);
	if (pen->out->length > before)
		pen->row = pen->col = PEN_LOST;
}
