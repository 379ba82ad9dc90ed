/* SHA-256, which every sandbox image can also compute, and random ids. */
#pragma once

#include "base/buffer.h"

enum {
	CHECKSUM_SIZE = 65, /* lower-case hex and a NUL */
	UUID_SIZE = 37,
};

struct digest;

NEVER_NULL struct digest *digest_create(void);
void digest_destroy(struct digest *digest);
void digest_add(struct digest *digest, struct span bytes);
/* Of all that was added so far. More may be added afterwards. */
void digest_read(const struct digest *digest, char checksum[CHECKSUM_SIZE]);
void digest_of(struct span bytes, char checksum[CHECKSUM_SIZE]);

/* Fills `size` - 1 characters with unguessable lower-case hex, and ends them with a NUL. */
void random_hex(char *out, size_t size);
void random_uuid(char out[UUID_SIZE]);
