/*
 * The text of a wrapped line as one string, with the way back from each byte to its cell. Of a very
 * long line it holds a window, so that no step of a search takes long.
 */
#pragma once

#include "term/extract.h"

/* The longest match or URL that is sure to lie whole in a window, in cells. */
enum {
	LOGICAL_LINE_REACH = 4096
};

struct logical_line_byte {
	uint16_t row; /* from the first that was read */
	uint16_t col : 14;
	uint16_t width : 2;
	uint32_t link;
};

/* Zero-fill it, and set the first two as wanted. */
struct logical_line {
	bool lower_case;
	/* Whether a line that is not marked as wrapped goes on in the next all the same. */
	bool (*continues)(const struct terminal *terminal, int64_t line);

	struct buffer text;
	struct logical_line_byte *bytes;
	size_t capacity;
	int64_t first_line;
	bool cut_at_start, cut_at_end;
	/* The lines far enough from a cut that whatever starts in them is here whole. */
	int64_t whole_from, whole_to;
};

void logical_line_finish(struct logical_line *logical);
/* Reads the text around `line`, which will be among those that are whole. */
void logical_line_read(struct logical_line *logical, const struct terminal *terminal, int64_t line);
/* Reads that one row alone. */
void logical_line_read_row(struct logical_line *logical, const struct terminal *terminal,
                           int64_t line);
/* The cells of the bytes from `start` up to `end`, of which there must be some. */
struct range logical_line_range(const struct logical_line *logical, size_t start, size_t end);

/* Finds the first thing that starts at or after `*start`, and sets both ends. It is not empty. */
typedef bool logical_line_finder(void *context, const struct logical_line *logical, size_t *start,
                                 size_t *end);

/* Visits, in order and once each, what `find` finds that touches the `count` lines from `first`. */
void logical_line_each(struct logical_line *logical, const struct terminal *terminal, int64_t first,
                       int count, logical_line_finder *find,
                       void (*visit)(void *context, struct range range), void *context);
