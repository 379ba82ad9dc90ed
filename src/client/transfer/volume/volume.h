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
/* `path` as seen from the absolute `folder`, with no "." or "..", by its text alone. To free. */
NEVER_NULL char *path_normalize(const char *folder, const char *path);

/*
 * A file's bytes, from some offset up to the size that it had when it was looked at. If that was at
 * most UNSURE_SIZE_MAX, the offset is 0, and they go on to the file's end.
 */
struct volume_reader {
	/* The bytes are borrowed until the next call. There are none only at the end. */
	bool (*read)(struct volume_reader *reader, struct span *bytes, struct error *error);
	/* At the end: of the whole file, from its first byte. */
	bool (*checksum)(struct volume_reader *reader, char checksum[CHECKSUM_SIZE],
	                 struct error *error);
	void (*close)(struct volume_reader *reader);
};

/* Adds all that is left to `out`, which may hold `limit` bytes, and closes it. Fails on NULL. */
bool volume_reader_drain(struct volume_reader *reader, size_t limit, struct buffer *out,
                         struct error *error);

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
	bool durable; /* it is on disk once it is committed; a tree is synced by `finish` instead */
	const char *replaces; /* for a sandbox, as in backend/contents.h; borrowed until `close` */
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

	/* Strings to free: `path` made absolute, and the home folder (NULL on failure). */
	char *(*resolve)(const char *path);
	char *(*find_home)(struct volume *volume, struct error *error);

	/* See volume_list, which also sorts. */
	bool (*list)(struct volume *volume, const char *path, const struct manifest *folders,
	             struct manifest *listing, struct error *error);
	/* Sets the checksum of each of the sorted `files` that it can. */
	bool (*checksum_files)(struct volume *volume, const char *path, struct manifest *files,
	                       struct error *error);
	bool (*pack)(struct volume *volume, const char *path, const struct manifest *files,
	             struct buffer *bundle, struct error *error);
	bool (*unpack)(struct volume *volume, const char *path, struct span bundle,
	               struct error *error);
	/* Of a sandbox: see tree/replacement.h. */
	bool (*replace)(struct volume *volume, const char *path, struct span replacements,
	                struct error *error);

	/* Deletes a file, a link, or a folder with all that it holds. It need not be there. */
	bool (*remove)(struct volume *volume, struct location location, struct error *error);
	/* After a tree was written to the folder at `path`: returns once all of it is on disk. */
	bool (*finish)(struct volume *volume, const char *path, struct error *error);
	void (*destroy)(struct volume *volume);
};

struct volume {
	const struct volume_operations *operations;
	struct copy_thread *thread;
	struct transfer_progress *progress;
	unsigned mode_bits;             /* those that what is written here keeps */
	const char *sandbox, *endpoint; /* NULL on this machine */
	bool is_local;                  /* this machine's own files, and not a tar */
	bool write_once; /* each folder is to be written once, before what it holds */
};

/*
 * Fills an empty manifest, sorted, with what lies directly in `folders`: sorted names below `path`,
 * or "." for itself. With NULL it lists all that is below `path`. No link is followed. A folder
 * may have a digest as its `stamp`, and may then be answered as by walk_skip_unchanged.
 */
bool volume_list(struct volume *volume, const char *path, const struct manifest *folders,
                 struct manifest *listing, struct error *error);
/* Those digests, to free. */
NEVER_NULL uint64_t *volume_digests_of(const struct manifest *folders);
/*
 * Gives a checksum to each of `files` that can be read. They are entries of a listing of `path`, in
 * its order. Only those that were written since their checksum was last worked out are read.
 */
bool volume_checksum(struct volume *volume, const char *path, struct entry *const *files,
                     size_t count, struct error *error);

/* For the loop: it can be read only by setting it. Other threads meet a stricter one meanwhile. */
mode_t process_umask(void);
/* Of `umask`, only the write bits of group and others are heeded. */
NEVER_NULL struct volume *local_volume_create(struct copy_thread *thread,
                                              struct transfer_progress *progress, mode_t umask);
/* It rides out a minute without a link. The names are borrowed. */
NEVER_NULL struct volume *remote_volume_create(struct copy_thread *thread,
                                               struct transfer_progress *progress,
                                               struct backend *backend, const char *endpoint,
                                               const char *sandbox);

/*
 * The tar at `path`, or on standard input, as the folder ".". It may be compressed by gzip. Every
 * checksum that it carries is verified before this returns.
 */
struct volume *tar_source_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, struct error *error);
/*
 * A new tar, whose members are named by the paths that are written to. At `path` it appears once it
 * is finished and has been read back; with NULL it goes to standard output. With `keeps_holes`, a
 * sparse file becomes a sparse member.
 */
struct volume *tar_target_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, bool keeps_holes, struct error *error);
