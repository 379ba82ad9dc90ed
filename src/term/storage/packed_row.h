/*
 * A record that is written as its text arrives, from left to right. Most rows scroll away before
 * anyone looks at them, and so never become cells.
 */
#pragma once

#include "term/model/line.h"

/* Zero-filled, it is empty and ready. */
struct draft {
	uint8_t *bytes;
	uint32_t size, capacity;
	uint32_t last_item;
	int length; /* in cells */
	bool has_wide;
	struct style style;
};

void draft_finish(struct draft *draft);

static inline void draft_clear(struct draft *draft)
{
	*draft = (struct draft){.bytes = draft->bytes, .capacity = draft->capacity};
}

/* Adds empty cells up to `col`. Text must follow. */
void draft_pad(struct draft *draft, int col);
void draft_add_ascii(struct draft *draft, struct span text, const struct style *style);
void draft_add_character(struct draft *draft, uint32_t codepoint, int width,
                         const struct style *style);
/*
 * Goes on in the same style with ASCII and the characters of codepoint_common_width(), as far as
 * column `cols`. It stops at a long run of ASCII. Returns how many bytes it took.
 */
size_t draft_add_common(struct draft *draft, struct span bytes, int cols);
/* The last grapheme of a draft that is not empty. Borrowed from `scratch` or from the draft. */
struct span draft_last_text(const struct draft *draft, char scratch[UTF8_MAX_LENGTH]);
void draft_replace_last(struct draft *draft, struct span text, int width);

/* Makes it a record, with the flags of `line`. Borrowed until the draft changes. */
const uint8_t *draft_record(struct draft *draft, const struct line *line);
