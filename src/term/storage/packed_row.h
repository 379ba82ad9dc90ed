/*
 * A record that is written as its text arrives, from left to right. Most rows scroll away before
 * anyone looks at them, and so never become cells.
 */
#pragma once

#include "term/model/line.h"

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

/* Adds empty cells up to `col`. Text must follow. */
void packed_row_pad(struct packed_row *packed, int col);
void packed_row_add_ascii(struct packed_row *packed, struct span text, const struct style *style);
void packed_row_add_character(struct packed_row *packed, uint32_t codepoint, int width,
                              const struct style *style);
/*
 * Goes on in the same style with ASCII and the characters of codepoint_common_width(), as far as
 * column `cols`. It stops at a long run of ASCII. Returns how many bytes it took.
 */
size_t packed_row_add_common(struct packed_row *packed, struct span bytes, int cols);
/* The last grapheme of a row that is not empty. Borrowed from `scratch` or from the row. */
struct span packed_row_last_text(const struct packed_row *packed, char scratch[UTF8_MAX_LENGTH]);
void packed_row_replace_last(struct packed_row *packed, struct span text, int width);

/* Makes it a record, with the flags of `line`. Borrowed until the row changes. */
const uint8_t *packed_row_record(struct packed_row *packed, const struct line *line);
