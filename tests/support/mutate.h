/* Damaged copies of a good input, for the property tests of parsers. */
#pragma once

#include "base/buffer.h"
#include "support/unit.h"

/* Replaces `out` with `sample`, in which some bytes are dropped, doubled or changed. */
static inline void mutate(struct buffer *out, const char *sample, uint64_t *seed)
{
	struct span text = span_of(sample);
	buffer_truncate(out, 0);
	for (size_t i = 0; i < text.length; i++) {
		size_t roll = rng_below(seed, 2 * text.length + 4);
		if (roll == 0)
			buffer_append_byte(out, (char)(1 + rng_below(seed, 255)));
		else if (roll == 1)
			buffer_append_byte(out, text.data[rng_below(seed, text.length)]);
		else if (roll != 2)
			buffer_append_byte(out, text.data[i]);
		if (roll == 3)
			buffer_append_byte(out, text.data[i]);
	}
}
