/* A file's checksum, worked out in slices between turns of the loop. */
#pragma once

#include "base/digest.h"
#include "server/events.h"

struct hashing;

/* `failure` is an error number, or 0. This may destroy the hashing. */
typedef void hashing_done(void *context, int failure, const char *checksum);

/*
 * Adds the bytes from `offset` up to `end`, or to the end of the file if that comes first, to
 * `digest`, which it takes. The descriptor is borrowed until the hashing is destroyed.
 */
NEVER_NULL struct hashing *hashing_start(struct server *server, int fd, uint64_t offset,
                                         uint64_t end, struct digest *digest, hashing_done *done,
                                         void *context);
void hashing_destroy(struct hashing *hashing);
