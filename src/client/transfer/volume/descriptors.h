/* Readers and writers over this machine's descriptors. */
#pragma once

#include "client/transfer/volume/volume.h"
#include "tree/tar.h"

struct extent {
	int fd;
	const char *label; /* for messages */
	uint64_t start;    /* where the file's first byte is in `fd` */
	uint64_t size;     /* SIZE_UNKNOWN reads on from where `fd` is, to its end */
	/* Of a sparse member of a tar: only these lie in `fd`, one after the other. Borrowed. */
	const struct data_run *runs;
	size_t run_count;
};

/* Takes over the descriptor, also when it fails. */
struct volume_reader *extent_reader_open(struct copy_thread *thread, struct extent extent,
                                         uint64_t offset, struct error *error);
/* Leaves the descriptor open. */
bool extent_checksum(struct copy_thread *thread, struct extent extent, char checksum[CHECKSUM_SIZE],
                     struct error *error);

/* Gathers `last` in `folder`, a descriptor that it takes over. `label` is for messages. */
struct volume_writer *part_writer_open(struct copy_thread *thread, int folder, const char *last,
                                       const char *label, const struct write_options *options,
                                       struct error *error);
/* Writes straight into a descriptor, which it takes over. A spool is an empty file, and gets holes.
 */
NEVER_NULL struct volume_writer *direct_writer_open(struct copy_thread *thread, int fd,
                                                    const char *label, bool is_spool);
/* Locks the part (tree/part.h) for the file `label`, making it if need be; or returns -1. */
int part_claim(int folder, const char *part, const char *label, uint64_t *size,
               struct error *error);

/* To a descriptor of any kind. A reader that has gone away is ERROR_CANCELLED. */
bool write_cancellably(struct copy_thread *thread, int fd, const char *label, struct span bytes,
                       struct error *error);
/* A file with no name in `folder`, or in the folder for temporary files if that is NULL; or -1. */
int spool_create(const char *folder, struct error *error);

/* Indexes the tar in `fd`, checks its names and the checksums that it has, and adds the others. */
bool tar_verify(struct copy_thread *thread, int fd, struct tar_index *index, struct error *error);
