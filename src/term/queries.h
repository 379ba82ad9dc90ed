/*
 * Finds the sequences that make a terminal answer, so that they can be cut out of output that is
 * replayed, or that has been answered already. It keeps no screen, and is quick on plain text.
 */
#pragma once

#include "base/buffer.h"

struct query_filter;

struct query_filter *query_filter_create(void);
void query_filter_destroy(struct query_filter *filter);

enum query_cut {
	CUT_NOTHING = 0,
	CUT_QUERIES = 1 << 0,
	CUT_ALERTS = 1 << 1, /* bells, notifications and writes to the clipboard */
};

/*
 * Adds the next bytes of a stream to `out`, without what `cut` names. `cut` may differ from call
 * to call, and a sequence is cut if it was named when the sequence began. The start of what may
 * have to be cut is held back until its end arrives; with CUT_NOTHING no more is held back.
 */
void query_filter_write(struct query_filter *filter, struct span bytes, unsigned cut,
                        struct buffer *out);
/* At the end of the stream: adds what was held back, and starts afresh. */
void query_filter_flush(struct query_filter *filter, struct buffer *out);

/*
 * The first whole query in `bytes`, as a part of them. If there is none the result is empty, and
 * points at the end of `bytes`, or at a sequence that their end cuts short.
 */
struct span query_find(struct span bytes);
