/* Putting text at the cursor: graphemes, character sets, insertion and wrapping. */
#pragma once

#include "term/emulate/state.h"

void print_ascii(struct terminal *terminal, struct span text);
/* Any character but ASCII. It may join the grapheme before it. Controls are dropped. */
void print_character(struct terminal *terminal, uint32_t codepoint);
/* REP: prints again the grapheme that was printed just before, if there was one. */
void print_repeat(struct terminal *terminal, int count);

/* Whether `codepoint` would go on the grapheme `text`, if printed straight after it. */
bool print_would_join(struct span text, uint32_t codepoint);
/* The column of the grapheme that the cursor has just passed, or -1 at the start of a row. */
int print_previous_col(const struct terminal *terminal);
