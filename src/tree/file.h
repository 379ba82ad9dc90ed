/* Opening and reading one file. All of these block, and set errno when they fail. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/digest.h"

/* Only a regular file: a FIFO or a device could block for ever. A folder is EISDIR. */
int open_regular(const char *path, int flags, mode_t mode, struct stat *status);
/* Where writing to `path` would go: the end of its links, which need not exist. To be freed. */
char *follow_links(const char *path);
/* A link's target, to be freed. */
char *read_link_at(int folder, const char *name);

/* Adds `limit` bytes to `out`, or fewer where the file ends. */
bool read_range(int fd, uint64_t offset, size_t limit, struct buffer *out);
/* Of the first `length` bytes, or of all if there are fewer. Any `is_cancelled` can stop it. */
bool checksum_range(int fd, uint64_t length, bool (*is_cancelled)(const void *context),
                    const void *context, char checksum[CHECKSUM_SIZE]);
/*
 * Gives an empty file the first `size` bytes of another. It keeps holes, shares blocks where the
 * file system can, and stops short once `is_cancelled`.
 */
bool clone_contents(int from, int to, off_t size, bool (*is_cancelled)(const void *context),
                    const void *context);
