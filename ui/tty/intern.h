/* Numbers for strings, so that cells which hold long graphemes or links compare as plain bytes. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/strv.h"

/* Zero-filled is empty and ready. */
struct intern_table {
	struct strv texts;
	uint32_t *slots; /* open addressing; each holds a number, or 0 */
	size_t slot_count;
	size_t bytes;
};

/* Forgets every string, and leaves the table ready. */
void intern_finish(struct intern_table *table);
/* The same text always gives the same number, from 1 up. Returns 0 when the table is full. */
uint32_t intern(struct intern_table *table, struct span text);
const char *intern_text(const struct intern_table *table, uint32_t number);
/* Whether it is time to start afresh, before it gets full. */
bool intern_is_crowded(const struct intern_table *table);
