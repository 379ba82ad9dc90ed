/* What a sandbox holds in place of a secret, and putting the value back. No I/O. */
#pragma once

#include "base/buffer.h"

struct placeholder {
	char text[48];
};

/* It is no secret, and the same at every start, so a program may store it. */
struct placeholder placeholder_for(const char *name);

struct substitution {
	struct placeholder placeholder;
	const char *value;
};

/* Adds the value of the header `name`: with the secrets in, if it is one that carries keys. */
void placeholders_replace(struct buffer *out, const char *name, struct span value,
                          const struct substitution *secrets, size_t count);
