/* The canvas's insides, for the files that draw on it. */
#pragma once

#include "tty/canvas.h"
#include "tty/intern.h"

/* Each look has one spelling (a blank has glyph 0, never a space), so cells compare as bytes. */
struct canvas {
	int cols, rows;
	struct cell *cells;
	int *extents;                /* by row: see canvas_row_extent */
	struct intern_table strings; /* clusters and links */
	struct picture_store pictures;
	uint64_t epoch;
	struct terminal_cursor cursor;
	struct area uncovered; /* zero-filled if none is */
};

/* The first cell of a row that lies within the area. */
struct cell *area_cells(struct area area, int row);
/* Comes before overwriting `count` cells from `col`. Blanks any wide grapheme that would be cut. */
void area_make_room(struct area area, int col, int row, int count);
/* The glyph for one printable grapheme. */
uint32_t canvas_glyph(struct canvas *canvas, struct span grapheme);
