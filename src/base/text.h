/* UTF-8, and making text from a sandbox safe to show. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
	REPLACEMENT_CHARACTER = 0xfffd,
	UTF8_MAX_LENGTH = 4,
};

/* Reads one character from a span that is not empty. An invalid byte is one U+FFFD, of length 1. */
size_t utf8_decode(struct span text, uint32_t *codepoint);
size_t utf8_write(uint32_t codepoint, char out[UTF8_MAX_LENGTH]);
void utf8_append(struct buffer *out, uint32_t codepoint);
bool utf8_valid(struct span text);

/* C0, DEL, C1, line separators, and the controls that reorder text. */
bool codepoint_is_control(uint32_t codepoint);

/* Adds `text` as one printable line: controls and invalid bytes become `\n`, `\x1b` and so on. */
void text_append_printable(struct buffer *out, struct span text);
/* The same, as a string to free. */
NEVER_NULL char *text_printable(const char *text);
/* The same, into an array. What does not fit is cut at a character and ends in "...". */
void text_copy_printable(char *out, size_t size, struct span text);

/* Whether two strings are the same. Either may be NULL. */
bool text_equals(const char *left, const char *right);

/* The candidate that `word` is most likely a slip for, or NULL. The array ends with NULL. */
const char *text_suggest(const char *word, const char *const *candidates);
