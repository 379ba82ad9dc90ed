/*
 * Adds to the end of a packed row. It is a local variable with inline functions so that it stays in
 * registers: nearly every byte of output passes through here.
 */
#pragma once

#include <sys/param.h>

#include "term/parse/scan.h"
#include "term/storage/items.h"
#include "term/storage/packed_row.h"

struct row_writer {
	uint8_t *out;
	const uint8_t *limit; /* up to here, a style and one step of text still fit */
	uint8_t *last;        /* the last glyph that was added */
	size_t room;          /* in cells */
	unsigned widths;      /* those of all the glyphs, as bits */
};

static inline struct row_writer row_writer_begin(struct packed_row *packed, int cols)
{
	enum {
		SLACK = STYLE_MAX_SIZE + SCAN_STEP
	};
	uint8_t *out = packed_row_reserve(packed, SLACK);
	return (struct row_writer){out, packed->bytes + packed->capacity - SLACK,
	                           .room = cols - packed->length};
}

/* Must hold before each glyph. Once it does not, end and begin again. */
static inline bool row_writer_can_add(const struct row_writer *writer)
{
	return writer->room > 0 && writer->out <= writer->limit;
}

/* A glyph must follow. */
static inline void row_writer_set_style(struct row_writer *writer, struct packed_row *packed,
                                        const struct style *style)
{
	writer->out = item_put_style(writer->out, &packed->style, style);
}

/* Adds some of the printable ASCII that `bytes` starts with. Returns how much. */
static inline size_t row_writer_add_plain(struct row_writer *writer, struct span bytes)
{
	size_t most = MIN(bytes.length, writer->room), length = 0;
	if (most < SCAN_STEP) {
		for (; length < most && is_plain(bytes.data[length]); length++)
			writer->out[length] = bytes.data[length];
	} else {
		size_t plain;
		for (;; length += SCAN_STEP) {
			plain = scan_step(bytes.data + length);
			memcpy(writer->out + length, bytes.data + length, SCAN_STEP);
			if (plain < SCAN_STEP || most - length < 2 * (size_t)SCAN_STEP ||
			    writer->out + length > writer->limit)
				break;
		}
		length += plain;
	}
	writer->out += length;
	writer->last = writer->out - 1;
	writer->room -= length;
	return length;
}

static inline void row_writer_add_character(struct row_writer *writer, uint32_t codepoint,
                                            unsigned width)
{
	writer->last = writer->out;
	writer->out = item_put_character(writer->out, codepoint, (int)width);
	writer->room -= width;
	writer->widths |= width;
}

/* Joins a mark to the last glyph, which there must be. */
static inline void row_writer_add_mark(struct row_writer *writer, struct span mark)
{
	writer->out = item_add_mark(writer->last, mark);
}

/* At least one glyph must have been added. */
static inline void row_writer_end(const struct row_writer *writer, struct packed_row *packed,
                                  int cols)
{
	packed_row_commit(packed, writer->last, writer->out, cols - (int)writer->room);
	packed->has_wide |= writer->widths >= 2;
}
