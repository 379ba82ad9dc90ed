/*
 * A line packed for history: a header, then a byte for each ASCII cell, three for other characters,
 * and a style only where it changes. Records live in memory only, and may be unaligned.
 */
#pragma once

#include "term/model/line.h"

struct record_header {
	uint32_t size : 23; /* with this header */
	uint32_t has_wide : 1;
	uint32_t flags : 8;
	uint16_t text_length; /* in cells; erased cells with a colour may follow */
	uint16_t output_end;
};

static inline struct record_header record_header(const uint8_t *record)
{
	struct record_header header;
	memcpy(&header, record, sizeof(header));
	return header;
}

/* The room that record_pack() needs. */
size_t record_max_size(const struct line *line);
struct record_header record_pack(const struct line *line, uint8_t *record);

/* Adds to the end of `line` up to `count` cells, from the one at `skip` on. */
void record_unpack(const uint8_t *record, int skip, int count, struct line *line);

/* Finds where a record can be cut, without unpacking it. */
struct record_cutter {
	const uint8_t *next;
	int col;
};

struct record_cutter record_cutter(const uint8_t *record);
/* Whether `col` is the second half of a wide character. Ask about columns in rising order. */
bool record_splits_wide(struct record_cutter *cutter, int col);
