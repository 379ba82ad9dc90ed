/* Picks the prefix key out of typed bytes, and passes all else on as it came. */
#pragma once

#include "tty/decode/decoder.h"

struct prefix_filter {
	struct key *prefixes;
	size_t prefix_count;
	struct decoder decoder; /* feed it, or expire it, and then run the filter */
	struct buffer held;     /* the prefix as it was typed, while the next key is awaited */
};

/* The prefixes are copied. */
void prefix_filter_init(struct prefix_filter *filter, const struct key *prefixes, size_t count);
void prefix_filter_finish(struct prefix_filter *filter);
/* Adds what is for the program to `out`. Returns false at the prefix and `d`. */
bool prefix_filter_run(struct prefix_filter *filter, struct buffer *out);
