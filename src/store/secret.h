/* Keys and passphrases in memory: locked, kept out of core dumps, and wiped when freed. */
#pragma once

#include "base/buffer.h"

enum {
	SECRET_MAX_SIZE = 16 << 10
};

/* Zero-filled. */
NEVER_NULL void *secret_allocate(size_t size);
/* With a NUL after it. */
NEVER_NULL char *secret_copy(struct span text);
/* Accepts NULL. */
void secret_free(void *secret);
/* Frees `*field`, and puts a copy of `text` there. `text` may be NULL. */
void secret_set(char **field, const char *text);

/* An ordinary buffer for a secret on its way. It is large enough never to move and leave a copy. */
struct buffer secret_buffer(void);
void secret_buffer_finish(struct buffer *buffer);
