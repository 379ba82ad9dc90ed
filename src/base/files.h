/* Small files and folders on this machine. These calls block: they are for config and state. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Adds the file to `out`. A missing one is ERROR_NOT_FOUND, one over `limit` bytes ERROR_LIMIT. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* The same from a descriptor. `path` only names it in errors. */
bool file_read_open(int fd, const char *path, size_t limit, struct buffer *out,
                    struct error *error);
/* Whoever reads `path`, and whenever we die, it holds the old contents or the new. */
bool file_replace(const char *path, struct span contents, mode_t mode, struct error *error);
/* The same without waiting for the disk, for a file that means nothing once the machine stops. */
bool file_replace_unsynced(const char *path, struct span contents, mode_t mode,
                           struct error *error);
/* The same for contents that are large, which `fill` writes. It sets errno on failure. */
typedef bool file_filler(const void *context, int fd);
bool file_replace_filling(const char *path, file_filler *fill, const void *context, mode_t mode,
                          struct error *error);
/* As file_replace, but a link at `path` is replaced, and not what it leads to. */
bool file_replace_entry(const char *path, struct span contents, mode_t mode, struct error *error);
/* Like `mkdir -p`. */
bool directory_create(const char *path, mode_t mode, struct error *error);
/* Writes all of `bytes`, through interruptions and short writes. Sets errno on failure. */
bool write_all(int fd, struct span bytes);
