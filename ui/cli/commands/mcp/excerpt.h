/* Bytes from a sandbox, as text of a bounded size for a model. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	EXCERPT_HEAD_LENGTH = 8 * 1024,
	EXCERPT_TAIL_LENGTH = 16 * 1024,
};

/* The start and the end of any amount of output. Zero-filled is empty. */
struct excerpt {
	struct buffer head;
	struct buffer tail; /* what came once `head` was full */
	uint64_t cut;       /* bytes between the two */
};

void excerpt_finish(struct excerpt *excerpt);
void excerpt_add(struct excerpt *excerpt, struct span bytes);
/* Adds it as whole lines, as append_readable would, with a line that says how much was cut. */
void excerpt_write(const struct excerpt *excerpt, struct buffer *out);
/* All three at once, for output that is already whole. */
void append_excerpt(struct buffer *out, struct span bytes);

/*
 * Tabs and line ends stay. Other controls and invalid bytes are spelled out, since the client may
 * print the text. Returns whether there were none of those.
 */
bool append_readable(struct buffer *out, struct span bytes);
/* At most the first `limit` bytes, cut between characters. */
struct span whole_characters(struct span text, size_t limit);
