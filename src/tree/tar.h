/*
 * Writing and reading plain tar, through libarchive, with names as the bytes that they are. That
 * library is loaded on first use.
 */
#pragma once

#include "tree/manifest.h"

enum tar_flavour {
	TAR_COMPACT, /* GNU's headers, which BusyBox reads too; times in seconds */
	TAR_CHECKED, /* POSIX pax, with checksums in an attribute that other tools skip */
};

/* A stretch of a sparse file that is not a hole. */
struct data_run {
	uint64_t offset, length;
};

/* In order. Zero-filled is empty; free `items`. */
struct data_runs {
	struct data_run *items;
	size_t count, capacity;
};

/* Adds the runs among a file's next `bytes`, which lie at `offset`. */
void data_runs_find(struct data_runs *runs, uint64_t offset, struct span bytes);

struct tar_writer;

typedef bool tar_output(void *context, struct span bytes, struct error *error);

/* NULL if libarchive, which is loaded only now, is not installed. */
struct tar_writer *tar_writer_create(enum tar_flavour flavour, tar_output *output, void *context,
                                     struct error *error);
void tar_writer_destroy(struct tar_writer *writer);
/* Begins a member, called `name`. For a file, exactly its size in bytes must follow. */
bool tar_write_header(struct tar_writer *writer, const char *name, const struct entry *entry,
                      struct error *error);
/* The same, in a TAR_CHECKED. If the file has much that is in none of `runs`, that is not stored.
 */
bool tar_write_sparse_header(struct tar_writer *writer, const char *name, const struct entry *entry,
                             const struct data_runs *runs, struct error *error);
bool tar_write_bytes(struct tar_writer *writer, struct span bytes, struct error *error);
bool tar_write_end(struct tar_writer *writer, struct error *error);

/* Where a file's bytes lie in a tar. */
struct tar_contents {
	uint64_t offset;
	size_t first_run,
		run_count; /* of a sparse file, whose runs follow one another from `offset` */
};

/*
 * All that a tar holds. A hard link is a file like the one that it names. Names have no "./" before
 * them and no slash after them, the top folder is ".", and they are not otherwise checked.
 */
struct tar_index {
	struct manifest members;       /* in the tar's order */
	struct tar_contents *contents; /* of each */
	size_t capacity;
	struct data_runs runs;
};

/*
 * Tars that follow one another count as one. `index` starts zero-filled, and is always finished.
 * Only the second takes sparse members.
 */
bool tar_index_bytes(struct span tar, struct tar_index *index, struct error *error);
/* Of a regular file, from its start. It blocks. */
bool tar_index_file(int fd, struct tar_index *index, struct error *error);
void tar_index_finish(struct tar_index *index);
