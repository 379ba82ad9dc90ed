/*
 * A record that is written as its text arrives, from left to right. Most rows scroll away before
 * anyone looks at them, and so never become cells.
 */
#pragma once

#include "term/storage/record.h"

/* Zero-filled, it is empty and ready. */
struct packed_row {
	uint8_t *bytes;
	uint32_t size, capacity;
	uint32_t last_item;
	int length; /* in cells */
	bool has_wide;
	struct style style;
};

void packed_row_finish(struct packed_row *packed);

static inline void packed_row_clear(struct packed_row *packed)
{
	*packed = (struct packed_row){.bytes = packed->bytes, .capacity = packed->capacity};
}

void packed_row_grow(struct packed_row *packed, size_t capacity);

/* Returns where to write up to `size` bytes of items. */
static inline uint8_t *packed_row_reserve(struct packed_row *packed, size_t size)
{
	size_t used = sizeof(struct record_header) + packed->size;
	if (used + size > packed->capacity)
		packed_row_grow(packed, used + size);
	return packed->bytes + used;
}

/* The items now reach to `end`, and fill `length` cells. The last glyph is at `last`. */
static inline void packed_row_commit(struct packed_row *packed, const uint8_t *last,
                                     const uint8_t *end, int length)
{
	packed->last_item = last - packed->bytes;
	packed->size = end - packed->bytes - sizeof(struct record_header);
	packed->length = length;
}

/* Adds empty cells up to `col`. Text must follow, through row_writer.h. */
void packed_row_pad(struct packed_row *packed, int col);
/* The last grapheme of a row that is not empty. Borrowed from `scratch` or from the row. */
struct span packed_row_last_text(const struct packed_row *packed, char scratch[UTF8_MAX_LENGTH]);
void packed_row_replace_last(struct packed_row *packed, struct span text, int width);

/* Makes it a record, with the flags of `line`. Borrowed until the row changes. */
static inline const uint8_t *packed_row_record(struct packed_row *packed, const struct line *line)
{
	struct record_header header = {
		.size = sizeof(header) + packed->size,
		.has_wide = packed->has_wide,
		.flags = line->flags,
		.text_length = packed->length,
		.output_end = line->output_end,
	};
	return memcpy(packed->bytes, &header, sizeof(header));
}
