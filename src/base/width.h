/*
 * Graphemes, and the cells they take. The emulator and the interface both measure text here, so
 * they always agree. Invalid bytes count as U+FFFD; controls take no cell.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* 0, 1 or 2. */
int codepoint_width(uint32_t codepoint);

/* A grapheme that is being read one character at a time. */
struct grapheme {
	uint32_t last;
	uint8_t width;
	bool emoji;     /* it began with a pictograph */
	bool half_flag; /* it is one regional indicator so far */
};

struct grapheme grapheme_start(uint32_t codepoint);
/* Whether `codepoint` belongs to the grapheme. If it does it is added, and the width may grow. */
bool grapheme_extend(struct grapheme *grapheme, uint32_t codepoint);

/* The length in bytes of the first grapheme of a span that is not empty, and its width. */
size_t grapheme_next(struct span text, int *width);

int text_width(struct span text);
/* The longest run of whole graphemes, from the start or the end, that takes at most `cols`. */
struct span text_head(struct span text, int cols);
struct span text_tail(struct span text, int cols);
/* Adds `text`; if it is wider than `cols`, its head and `ellipsis`. Returns the width added. */
int text_append_fitted(struct buffer *out, struct span text, int cols, const char *ellipsis);
