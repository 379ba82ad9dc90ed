/*
 * One side of a copy: this machine, a sandbox, or a tar. Every operation is for a transfer's
 * thread, blocks, and fails with ERROR_CANCELLED soon after the transfer is cancelled.
 */
#pragma once

#include "backend/backend.h"
#include "client/transfer/volume/progress.h"
#include "client/transfer/volume/thread.h"
#include "tree/bundle.h"

/* The size of a pipe, or of anything else whose end is not known before it comes. */
#define SIZE_UNKNOWN UINT64_MAX

struct location {
	const char *path; /* on this machine, NULL is standard input or output */
	const char *name; /* if not NULL: below the folder at `path`, with no link followed */
};

/* As one path, to free. */
NEVER_NULL char *location_join(struct location location);

/* A file's bytes, from some offset up to the size that it had when it was looked at. */
struct volume_reader {
	/* The bytes are borrowed until the next call. There are none only at the end. */
	bool (*read)(struct volume_reader *reader, struct span *bytes, struct error *error);
	/* At the end: of the whole file, from its first byte. */
	bool (*checksum)(struct volume_reader *reader, char checksum[CHECKSUM_SIZE],
	                 struct error *error);
	void (*close)(struct volume_reader *reader);
};

/* Gathers a file under a temporary name. */
struct volume_writer {
	uint64_t held;        /* bytes that an earlier attempt left, which writing goes on from */
	bool irrevocable;     /* it is a pipe or a device: what is written is out */
	bool counts_progress; /* it buffers, and so sets `partial_bytes` itself */
	bool (*write)(struct volume_writer *writer, struct span bytes, struct error *error);
	/* Puts the file in place if it is `whole` by size and checksum; or else ERROR_CORRUPT. */
	bool (*commit)(struct volume_writer *writer, const struct entry *whole,
	               struct error *error);
	/* With `keep`, what is not committed stays for the next attempt. */
	void (*close)(struct volume_writer *writer, bool keep);
};

struct write_options {
	struct location location;
	const char *token; /* finds the temporary file again: see backend/contents.h */
	uint64_t size;
	bool resume;
};

struct volume;

/* Those that a volume is never asked for are NULL. */
struct volume_operations {
	/* Follows links. What is missing is ENTRY_MISSING, no error. The entry has no strings. */
	bool (*stat)(struct volume *volume, const char *path, struct entry *entry,
	             struct error *error);
	struct volume_reader *(*open_reader)(struct volume *volume, struct location location,
	                                     uint64_t offset, uint64_t size, struct error *error);
	struct volume_writer *(*open_writer)(struct volume *volume,
	                                     const struct write_options *options,
	                                     struct error *error);

	/* As in backend/trees.h. */
	bool (*list_tree)(struct volume *volume, const char *path, struct manifest *tree,
	                  struct error *error);
	/* The part of that which has the names of `wanted`. NULL where listing all is quicker. */
	bool (*look_up)(struct volume *volume, const char *path, const struct manifest *wanted,
	                struct manifest *present, struct error *error);
	/* Sets the checksum of each of the sorted `files` that it can. */
	bool (*checksum_files)(struct volume *volume, const char *path, struct manifest *files,
	                       struct error *error);
	bool (*pack)(struct volume *volume, const char *path, const struct manifest *files,
	             struct buffer *bundle, struct error *error);
	bool (*unpack)(struct volume *volume, const char *path, struct span bundle,
	               struct error *error);

	/* Where a writer would follow a link that has the file's name: removes that link. */
	bool (*remove_link)(struct volume *volume, struct location location, struct error *error);
	/* Where there is something to do once all is written. */
	bool (*finish)(struct volume *volume, struct error *error);
	void (*destroy)(struct volume *volume);
};

struct volume {
	const struct volume_operations *operations;
	struct copy_thread *thread;
	struct transfer_progress *progress;
	const char *sandbox; /* NULL on this machine */
	bool write_once;     /* each folder is to be written once, before what it holds */
};

NEVER_NULL struct volume *local_volume_create(struct copy_thread *thread,
                                              struct transfer_progress *progress);
/* It rides out a minute without a link. `sandbox` is borrowed. */
NEVER_NULL struct volume *remote_volume_create(struct copy_thread *thread,
                                               struct transfer_progress *progress,
                                               struct backend *backend, const char *sandbox);

/*
 * The tar at `path`, or on standard input, as the folder ".". It may be compressed by gzip. Every
 * checksum that it carries is verified before this returns.
 */
struct volume *tar_source_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, struct error *error);
/*
 * A new tar, whose members are named by the paths that are written to. At `path` it appears once it
 * is finished and has been read back; with NULL it goes to standard output.
 */
struct volume *tar_target_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, struct error *error);
