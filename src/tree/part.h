/*
 * A part is a temporary file that gathers a copy, and is renamed once it is whole. Whoever writes,
 * renames or removes one holds its lock, so nothing can write to it after it has been renamed.
 * All of these block, and set errno when they fail.
 */
#pragma once

#include "tree/manifest.h"

enum {
	/* Blocks of zeros of this size take no room on a disk. */
	HOLE_SIZE = 4096
};

/*
 * Opens and locks the part `name` in `folder`, or returns -1. `flags` may have O_CREAT, and
 * O_NONBLOCK to fail with EWOULDBLOCK where it would wait for the lock. Closing unlocks it.
 */
int part_open(int folder, const char *name, int flags, uint64_t *size);
/* Adds to a file that ends at `offset`, and leaves holes where the bytes are zeros. */
bool part_append(int fd, uint64_t offset, struct span bytes);
/* Renames it to `new_name`. With `durable`, its bytes and its name are on disk afterwards. */
bool part_commit(int folder, int fd, const char *name, const char *new_name, bool durable);

/* Renames to `name` some other part whose name starts with the same `length` bytes, if any. */
void part_take_over(int folder, const char *name, size_t length);
/* Removes the parts that nobody has written to for a day. */
void part_sweep(int folder);

/* How many of `bytes`, which lie at `offset` in a file, are all blocks of zeros or all not. */
size_t hole_run(uint64_t offset, struct span bytes, bool *is_hole);
