/*
 * Looking at a sandbox's files, and arranging them. A path is a byte string, relative to /workspace
 * unless it is absolute; "" is /workspace itself. Each of these wakes a stopped sandbox. To copy
 * files, see client/transfer/queue.h.
 */
#pragma once

#include "backend/backend.h"
#include "proto/entry.h"

typedef void file_done(void *context, const struct error *error, const struct entry *file);
typedef void files_done(void *context, const struct error *error, const struct entry *files,
                        size_t count);

/* Follows links. A missing file is no error, but ENTRY_MISSING. The name means nothing. */
void backend_stat_file(struct backend *backend, struct scope *scope, const char *sandbox,
                       const char *path, file_done *done, void *context);
/* Sorted by name. No name is empty, "." or "..", or has a slash. */
void backend_list_directory(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, files_done *done, void *context);

/* Gives, as the name, the absolute path of the home folder. */
void backend_find_home(struct backend *backend, struct scope *scope, const char *sandbox,
                       file_done *done, void *context);

/* In these two, a path that is taken is ERROR_CONFLICT. */
void backend_make_directory(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, backend_done *done, void *context);
void backend_rename_file(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, const char *new_path, backend_done *done, void *context);
/* A folder goes with all that it holds; a link goes, and not what it leads to. */
void backend_remove_file(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, backend_done *done, void *context);
