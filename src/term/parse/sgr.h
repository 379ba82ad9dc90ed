/* Reading SGR, the sequence that selects colours and attributes. */
#pragma once

#include "term/model/style.h"
#include "term/parse/sequence.h"

/* Leaves the link alone, and skips what it does not know. */
void sgr_apply(struct style *style, const struct sequence *sequence);

/* The same, with no call for the commonest: a reset, or one colour for the text. */
static inline void sgr_apply_quickly(struct style *style, const struct sequence *sequence)
{
	const int *codes = sequence->parameters;
	int count = sequence->count;
	if (count == 1 && codes[0] <= 0)
		*style = (struct style){.link = style->link};
	else if (count == 1 && codes[0] == 39)
		style->foreground = COLOR_DEFAULT;
	else if (count == 3 && codes[0] == 38 && codes[1] == 5 && (unsigned)codes[2] <= 0xff &&
	         !sequence->after_colon)
		style->foreground = COLOR_INDEXED | codes[2];
	else if (count == 5 && codes[0] == 38 && codes[1] == 2 &&
	         (unsigned)(codes[2] | codes[3] | codes[4]) <= 0xff && !sequence->after_colon)
		style->foreground = COLOR_RGB | codes[2] << 16 | codes[3] << 8 | codes[4];
	else
		sgr_apply(style, sequence);
}
