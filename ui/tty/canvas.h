/*
 * A grid of cells that the interface draws on, and the painter shows. It can hold nothing but
 * printable graphemes, so no text drawn here reaches the terminal as an escape sequence.
 */
#pragma once

#include "term/pictures/store.h"
#include "term/terminal.h"

struct canvas;

/*
 * A rectangle of a canvas, passed by value. Positions are relative to it, and what falls outside
 * it is left out. It may be empty, and is good until the canvas is resized.
 */
struct area {
	struct canvas *canvas;
	int x, y, cols, rows;
};

NEVER_NULL struct canvas *canvas_create(int cols, int rows);
void canvas_destroy(struct canvas *canvas);
/* Both leave it blank, with the cursor hidden. Clearing also frees what old frames held. */
void canvas_resize(struct canvas *canvas, int cols, int rows);
void canvas_clear(struct canvas *canvas);

struct area canvas_area(struct canvas *canvas);
/* The part of that rectangle which lies within `area`. */
struct area area_part(struct area area, int col, int row, int cols, int rows);
struct area area_row(struct area area, int row);
/* The position is the canvas's, as the mouse reports it. */
bool area_contains(struct area area, int x, int y);

/* Blanks every cell, in `style`. */
void area_fill(struct area area, struct style style);
/* Lays `style` over what is there: its colours where it has any, and its attributes. */
void area_highlight(struct area area, struct style style);

/*
 * These draw any bytes on one row, with controls spelled out as `\n` or `\x1b`, and return the
 * column after them. A style with no background keeps the one beneath, reverse video included.
 */
int area_text(struct area area, int col, int row, struct style style, const char *text);
int area_span(struct area area, int col, int row, struct style style, struct span text);
int area_printf(struct area area, int col, int row, struct style style, const char *format, ...)
	PRINTF_LIKE(5, 6);
/* Ends in an ellipsis if it does not fit. */
int area_text_fitted(struct area area, int col, int row, struct style style, const char *text);
/* Fills the area with one grapheme of one column, as for a line. */
void area_repeat(struct area area, struct style style, const char *grapheme);
/* Against the right edge. Returns the column where it starts. */
int area_text_right(struct area area, int row, struct style style, const char *text);
/* The columns that `text` takes when drawn by any of these. */
int drawn_width(const char *text);
int drawn_span_width(struct span text);

/* Fills the area with a terminal's lines from `first_line` down, starting at `first_col`. */
void area_terminal(struct area area, const struct terminal *terminal, int64_t first_line,
                   int first_col);

/* Draws a picture from the top left corner. The canvas holds the image until it is cleared. */
void area_picture(struct area area, const struct picture_layout *layout, struct image *image);

/* Fills the area with another canvas, from its top left corner. */
void area_canvas(struct area area, const struct canvas *source);

/*
 * Marks one area, until the canvas is cleared. It stays uncovered until something is drawn on it,
 * and may then be drawn again by itself without hiding anything.
 */
void area_mark_uncovered(struct area area);
bool area_is_uncovered(struct area area);

/* Shows the cursor there, or hides it if that is outside the area. */
void area_set_cursor(struct area area, int col, int row, enum cursor_shape shape);
/* A program's cursor, which keeps its place while it is hidden. */
void area_copy_cursor(struct area area, struct terminal_cursor cursor);
/* It then has no place: its row is -1. */
void canvas_hide_cursor(struct canvas *canvas);

/* Fills a run of cells with blanks as a canvas spells them. */
void cells_blank(struct cell *cells, int count, struct style style);

/* Reading it back. */
int canvas_cols(const struct canvas *canvas);
int canvas_rows(const struct canvas *canvas);
struct terminal_cursor canvas_cursor(const struct canvas *canvas);
/* Borrowed. Clusters and links are numbers that mean the same while `canvas_epoch` stays. */
const struct cell *canvas_row(const struct canvas *canvas, int row);
/* From this column on the row is plain blanks, which a frame then need not touch at all. */
int canvas_row_extent(const struct canvas *canvas, int row);
uint64_t canvas_epoch(const struct canvas *canvas);
/* Borrowed from `scratch` or the canvas. Empty for the second half of a wide grapheme. */
struct span canvas_cell_text(const struct canvas *canvas, const struct cell *cell,
                             char scratch[UTF8_MAX_LENGTH]);
/* What the ids of its tiles stand for. Pictures that look the same have the same id. */
const struct picture_store *canvas_pictures(const struct canvas *canvas);
const char *canvas_link(const struct canvas *canvas, uint32_t link);
/* Every row as text with no blanks at its end, then a newline. The caller frees it. */
NEVER_NULL char *canvas_dump(const struct canvas *canvas);
