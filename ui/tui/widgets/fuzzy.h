/* Matching a few typed letters against a name, as fzf does. */
#pragma once

#include "tui/widgets/theme.h"

/*
 * 0 unless the characters of each word of `pattern` occur in `text` in order. Runs and the starts
 * of words score higher. Case counts only in a word that has a capital. An empty pattern gives 1.
 */
int fuzzy_score(const char *pattern, const char *text);

/* Like `area_text` on the first row, with the matched characters picked out. */
int fuzzy_draw(struct area area, int col, const struct theme *theme, struct style style,
               const char *pattern, const char *text);
