/*
 * Checksums of files that have not been written since they were worked out, wherever those files
 * are. The cache is one file of a fixed size, which processes share without a lock: a slot that is
 * torn, stale or missing only costs the time to work the checksum out again. These calls block.
 */
#pragma once

#include "proto/entry.h"

struct checksum_cache {
	int fd;            /* of the cache's file; with -1, nothing is found or kept */
	const char *place; /* names the folder that entries are below, and its machine */
};

/* Sets the checksum of a listed file, if it is known under the file's stamp. */
bool checksum_cache_find(struct checksum_cache cache, struct entry *file);
/* Keeps the checksum that was worked out for `file` after it was listed. */
void checksum_cache_keep(struct checksum_cache cache, const struct entry *file);
