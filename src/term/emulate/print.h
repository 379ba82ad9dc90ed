/* Putting text at the cursor: graphemes, character sets, insertion and wrapping. */
#pragma once

#include "base/width.h"
#include "term/emulate/state.h"

void print_ascii(struct terminal *terminal, struct span text);
/* Any character but ASCII. It may join the grapheme before it. Controls are dropped. */
void print_character(struct terminal *terminal, uint32_t codepoint);
/* REP: prints again the grapheme that was printed just before, if there was one. */
void print_repeat(struct terminal *terminal, int count);

/* Ends a pending wrap by moving to the next row. */
void print_wrap(struct terminal *terminal);

/* A grapheme with one more character. */
struct joined {
	char bytes[GRAPHEME_MAX_LENGTH + UTF8_MAX_LENGTH];
	struct span text;
	int width;
};

/* Whether `codepoint` belongs to the grapheme `text`. One that is too long already stays as it is.
 */
bool print_join(struct span text, uint32_t codepoint, struct joined *joined);
/* Whether a character that starts `grapheme` might belong to the one before it instead. */
bool print_may_join(struct grapheme grapheme, bool after_text);
/* The column of the grapheme that the cursor has just passed, or -1 at the start of a row. */
int print_previous_col(const struct terminal *terminal);
