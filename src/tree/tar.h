/*
 * Writing and reading plain tar, through libarchive, with names as the bytes that they are. Apart
 * from the rest of this folder, so that the agent need not link that library.
 */
#pragma once

#include "tree/manifest.h"

enum tar_flavour {
	TAR_COMPACT, /* GNU's headers, which BusyBox reads too; times in seconds */
	TAR_CHECKED, /* POSIX pax, with checksums in an attribute that other tools skip */
};

struct tar_writer;

typedef bool tar_output(void *context, struct span bytes, struct error *error);

NEVER_NULL struct tar_writer *tar_writer_create(enum tar_flavour flavour, tar_output *output,
                                                void *context);
void tar_writer_destroy(struct tar_writer *writer);
/* Begins a member, called `name`. For a file, exactly its size in bytes must follow. */
bool tar_write_header(struct tar_writer *writer, const char *name, const struct entry *entry,
                      struct error *error);
bool tar_write_bytes(struct tar_writer *writer, struct span bytes, struct error *error);
bool tar_write_end(struct tar_writer *writer, struct error *error);

/*
 * All that a tar holds. Each file's bytes lie in one run, which starts at its offset. A hard link
 * is a file like the one that it names. Names have no "./" before them and no slash after them, the
 * top folder is ".", and they are not otherwise checked.
 */
struct tar_index {
	struct manifest members; /* in the tar's order */
	uint64_t *offsets;
	size_t capacity;
};

/* Tars that follow one another count as one. `index` starts zero-filled, and is always finished. */
bool tar_index_bytes(struct span tar, struct tar_index *index, struct error *error);
/* Of a regular file, from its start. It blocks. */
bool tar_index_file(int fd, struct tar_index *index, struct error *error);
void tar_index_finish(struct tar_index *index);
