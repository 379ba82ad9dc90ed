/*
 * Running checksums of the latest uploads, so that committing one need not read it again. This is
 * only a cache: whatever it does not cover is read from the file.
 */
#pragma once

#include <stdint.h>

#include "base/digest.h"

enum {
	UPLOADS_REMEMBERED = 16,
};

struct upload_digest {
	char *path; /* of the temporary file; NULL in a free slot */
	struct digest *digest;
	uint64_t length;
};

/* Zero-filled is empty. */
struct uploads {
	struct upload_digest slots[UPLOADS_REMEMBERED];
	size_t next_slot;
};

void uploads_finish(struct uploads *uploads);
/* The file was cut to `offset` bytes, or `bytes` were written there. */
void uploads_note(struct uploads *uploads, const char *path, uint64_t offset, struct span bytes);
/* Hands over the digest of the file's first `*length` bytes, which may be none. */
NEVER_NULL struct digest *uploads_take(struct uploads *uploads, const char *path, uint64_t *length);
void uploads_forget(struct uploads *uploads, const char *path);
