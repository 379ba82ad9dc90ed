/* The targets of hyperlinks, by the ids that cells hold. The oldest are forgotten first. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	LINK_RECENT_SLOTS = 64
};

/* Zero-filled, it is empty and ready. */
struct links {
	struct buffer uris; /* a queue of strings, oldest first */
	uint64_t forgotten;
	size_t size;
	uint32_t recent[LINK_RECENT_SLOTS]; /* ids by hash, so that a repaint adds nothing */
};

void links_init_copy(struct links *links, const struct links *source);
void links_finish(struct links *links);
/* Returns 0 for a URI that is empty or too long. Bytes that are not printable get encoded. */
uint32_t links_add(struct links *links, struct span uri);
/* Borrowed until the next addition; NULL if there is no such link. */
const char *links_get(const struct links *links, uint32_t id);
