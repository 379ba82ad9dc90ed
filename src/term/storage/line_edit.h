/*
 * Changing a line. No edit leaves half of a wide character: the other half is erased with it.
 * Ranges of columns include `from` and exclude `to`. A zero-filled line is empty and ready.
 */
#pragma once

#include "term/model/line.h"

/* An erased cell keeps nothing of a style but its background. */
static inline struct cell cell_erased(uint32_t background)
{
	return (struct cell){.width = 1, .style.background = background};
}

void line_finish(struct line *line);

/* Empties it, flags too, and keeps its memory. */
static inline void line_clear(struct line *line)
{
	line->length = 0;
	line->flags = 0;
	line->output_end = 0;
	if (line->clusters.length > 0)
		buffer_truncate(&line->clusters, 0);
}

/* Returns `count` cells from `col` on, all of which the caller must then set. */
struct cell *line_open(struct line *line, int col, int count);
/* Puts a cell in a column, and its second half if it is wide. */
void line_put(struct line *line, int col, struct cell cell);
void line_put_ascii(struct line *line, int col, struct span text, const struct style *style);
/* The glyph for a grapheme of several characters, to be put in this line at once. */
uint32_t line_add_cluster(struct line *line, struct span text);

/* Cuts it, or pads it with empty cells. */
void line_set_length(struct line *line, int length);
void line_erase(struct line *line, int from, int to, uint32_t background);
/* Moves the cells of a range left by `count`, or right if that is negative, and erases the rest. */
void line_shift(struct line *line, int from, int to, int count, uint32_t background);
/* Copies a range from the same columns of another line. */
void line_copy(struct line *line, const struct line *source, int from, int to);

/* The cells that count as its text: all of a wrapped line, and else up to the last one written. */
int line_text_length(const struct line *line);
/* Up to the last cell that is not blank, and before the first. Typed spaces are blank too. */
int line_visible_length(const struct line *line);
int line_indent(const struct line *line);
