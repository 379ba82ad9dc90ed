/* Moving one file's bytes to and from a sandbox: the steps that client/transfer is made of. */
#pragma once

#include "backend/files.h"

enum {
	UPLOAD_TOKEN_SIZE = 33, /* lower-case hex and a NUL */
	UPLOAD_TOKEN_SHARED_LENGTH = 16,
	PIECE_MAX_LENGTH = 4 * 1024 * 1024,
};

/*
 * An upload gathers in a temporary file, which its token names. No two attempts have the same
 * token, so none can write to what another commits. Those at the same copy share its first
 * characters.
 */
struct upload {
	const char *sandbox;
	const char *path;
	char token[UPLOAD_TOKEN_SIZE];
	bool durable; /* its commit waits for the disk */
	/* Unless NULL: its commit is ERROR_CONFLICT if the file has another fingerprint. */
	const char *replaces;
};

typedef void progress_listener(void *context, uint64_t sent);
typedef void data_listener(void *context, struct span bytes);

/*
 * Takes over the temporary file of another attempt at the same copy, and gives its size: 0 if there
 * is none. If that attempt is still running, it fails with ERROR_CORRUPT.
 */
void backend_measure_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, file_done *done, void *context);
/* Pieces go in order, one at a time. `bytes` is borrowed until the callback. */
void backend_upload_piece(struct backend *backend, struct scope *scope, const struct upload *upload,
                          uint64_t offset, struct span bytes, progress_listener *progress,
                          backend_done *done, void *context);
/*
 * Checks the size and checksum of `whole` (or fails with ERROR_CORRUPT), applies its mode and time,
 * and only then replaces the file at the path, or the one that a link there leads to.
 */
void backend_commit_upload(struct backend *backend, struct scope *scope,
                           const struct upload *upload, const struct entry *whole,
                           backend_done *done, void *context);
/* Harmless if there is nothing. */
void backend_discard_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, backend_done *done, void *context);

struct file_range {
	const char *sandbox;
	const char *path;
	uint64_t offset;
	uint64_t length;
};

/* Good until its `done` runs, or its scope goes. */
struct file_reading;

/* Hands over the range, or less if the file is shorter. Only a checksum tells that it is right. */
NEVER_NULL struct file_reading *backend_read_file(struct backend *backend, struct scope *scope,
                                                  const struct file_range *range,
                                                  data_listener *data, backend_done *done,
                                                  void *context);
/* A little more may come after a pause. */
void reading_pause(struct file_reading *reading, bool paused);

/* Gives, as the checksum, that of the file's first `length` bytes. */
void backend_checksum_file(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *path, uint64_t length, file_done *done, void *context);
