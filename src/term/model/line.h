/* One row of cells, of the screen or of history. */
#pragma once

#include "base/text.h"
#include "term/model/style.h"

enum {
	/* Glyphs from here up are graphemes of several characters, kept by the cell's line. */
	GLYPH_CLUSTER = 1 << 29,
	/* No grapheme has more bytes: further marks are dropped. */
	GRAPHEME_MAX_LENGTH = 63,
};

struct cell {
	uint32_t glyph : 30; /* a printable character, a cluster, or 0 where nothing was written */
	uint32_t width : 2;  /* 1; or 2, and then the next cell has width 0 and no glyph */
	struct style style;
};

enum line_flag {
	LINE_WRAPPED = 1 << 0,    /* its text goes on in the next line */
	LINE_PROMPT = 1 << 1,     /* a shell's prompt starts here (OSC 133 A) */
	LINE_OUTPUT = 1 << 2,     /* a command's output starts here (OSC 133 C) */
	LINE_OUTPUT_END = 1 << 3, /* the command finished here (OSC 133 D) */
	LINE_NOTICE = 1 << 4,     /* written by terminal_notice(), and not by the program */
};

struct line {
	struct cell *cells;
	int length; /* the cells from here to the right edge are empty, in the default style */
	int capacity;
	unsigned flags;
	int output_end; /* with LINE_OUTPUT_END: how many cells on from the start of this line */
	struct buffer clusters;
};

/* The cell in any column from 0 up, also past `length`. */
static inline struct cell line_cell(const struct line *line, int col)
{
	return col < line->length ? line->cells[col] : (struct cell){.width = 1};
}

/*
 * The grapheme in a column as UTF-8, never with a control character: a space for an empty cell,
 * nothing for the second half of a wide one. Borrowed from `scratch` or from the line.
 */
struct span line_cell_text(const struct line *line, int col, char scratch[UTF8_MAX_LENGTH]);
