/*
 * A path on this machine or in a sandbox, and what a file browser does there. Each call is the one
 * of backend/files.h, under the same rules, for either side.
 */
#pragma once

#include "backend/files.h"

struct place {
	struct backend *backend; /* NULL is this machine */
	const char *sandbox;
	const char *path; /* in a sandbox, relative to /workspace unless it is absolute */
};

void place_stat(struct scope *scope, const struct place *place, file_done *done, void *context);
void place_list(struct scope *scope, const struct place *folder, files_done *done, void *context);
void place_make_directory(struct scope *scope, const struct place *place, backend_done *done,
                          void *context);
void place_rename(struct scope *scope, const struct place *place, const char *new_path,
                  backend_done *done, void *context);
void place_remove(struct scope *scope, const struct place *place, backend_done *done,
                  void *context);

typedef void preview_done(void *context, const struct error *error, struct span bytes);

/* The first `limit` bytes of a regular file, or all that it has. They may be anything. */
void place_preview(struct scope *scope, const struct place *place, size_t limit, preview_done *done,
                   void *context);

typedef void checksum_done(void *context, const struct error *error, const char *checksum);

/* Of a whole regular file: what tells whether it has changed. */
void place_checksum(struct scope *scope, const struct place *place, checksum_done *done,
                    void *context);
