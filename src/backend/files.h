/*
 * Looking at a sandbox's files. A path is a byte string, relative to /workspace unless it is
 * absolute; "" is /workspace itself. Each of these wakes a stopped sandbox. To copy files, see
 * client/transfer/queue.h.
 */
#pragma once

#include <stdint.h>

#include "backend/backend.h"

enum file_type {
	FILE_MISSING, /* also what a dangling link leads to */
	FILE_REGULAR,
	FILE_DIRECTORY,
	FILE_OTHER,
};

/* Of a symbolic link, `type` describes what it leads to. */
struct file_info {
	const char *name; /* in a listing: never empty, "." or "..", and with no slash */
	enum file_type type;
	bool is_link;
	unsigned mode; /* permission bits */
	uint64_t size;
	int64_t modified; /* seconds since 1970 */
};

typedef void file_done(void *context, const struct error *error, const struct file_info *file);
typedef void files_done(void *context, const struct error *error, const struct file_info *files,
                        size_t count);

/* A missing file is no error, but FILE_MISSING. */
void backend_stat_file(struct backend *backend, struct scope *scope, const char *sandbox,
                       const char *path, file_done *done, void *context);
/* Sorted by name, byte by byte. */
void backend_list_directory(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, files_done *done, void *context);
