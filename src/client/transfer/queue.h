/*
 * Copies between this machine and sandboxes, or between two sandboxes, by cp's rules. Every file
 * arrives byte-exact, verified by checksum, and under its final name only when it is whole.
 * Transfers run behind the caller's back, a few at a time, in the order in which they were added.
 */
#pragma once

#include <stdint.h>

#include "base/strv.h"
#include "client/transfer/place.h"
#include "tree/replacement.h"

struct transfer_queue;

/* Zero-filled is plain `cp SOURCE DESTINATION`. */
struct transfer_options {
	bool into_directory; /* the destination must be a directory, as with several sources */
	/* Takes folders, and sends only what differs. Standard input or output is then a tar. */
	bool recursive;
	const char *const *excludes; /* patterns as in .gitignore, NULL-terminated; may be NULL */
	bool gitignore;
	bool expands_home; /* the user typed the paths, so in a sandbox "~" is its home folder */
	/* The place on this machine is a plain tar of what the folder in the sandbox holds. */
	bool archive;
	/* Of a folder: rather than replace a file, write nothing and fail with ERROR_CONFLICT. */
	bool keep_existing;
	/* Unless empty: one file goes into a sandbox only in place of this, or ERROR_CONFLICT. */
	struct file_fingerprint replaces;
};

enum transfer_state {
	TRANSFER_WAITING,
	TRANSFER_RUNNING,
	TRANSFER_DONE,
	TRANSFER_FAILED,
	TRANSFER_CANCELLED,
};

enum transfer_direction {
	TRANSFER_UPLOAD,
	TRANSFER_DOWNLOAD,
	TRANSFER_BETWEEN,
};

/* Borrowed until the loop's next turn or the next call on the queue: keep the id. */
struct transfer_status {
	unsigned id; /* never 0 */
	enum transfer_state state;
	enum transfer_direction direction;
	const char *name;        /* the source's last part, printable */
	const char *destination; /* the path that it gets, once known, or NULL; not printable */
	uint64_t done_bytes;
	uint64_t total_bytes;
	bool total_known;
	uint64_t bytes_per_second;      /* lately; 0 until it can be told */
	uint64_t remaining_ms;          /* 0 until it can be told */
	bool reconnecting;              /* the link is down, and is waited for up to a minute */
	size_t done_files, total_files; /* files and links that have to be sent */
	size_t unchanged_files;
	struct error error; /* of one that failed */
	/* Once it is over: a printable line for each of the first 100 things not copied. */
	const struct strv *omissions;
};

/*
 * Runs on every change of state, and at most ten times a second for progress; never from inside a
 * call on the queue. It may call anything on the queue but transfer_queue_destroy.
 */
typedef void transfer_listener(void *context, const struct transfer_status *status);

NEVER_NULL struct transfer_queue *transfer_queue_create(struct loop *loop,
                                                        transfer_listener *listener, void *context);
/* Abandons what is under way. To leave nothing behind in a sandbox, cancel and wait instead. */
void transfer_queue_destroy(struct transfer_queue *queue);

/*
 * Returns the transfer's id. At least one side is a sandbox, whose backend must outlive the queue.
 * On this machine a NULL path is standard input or output. `options` may be NULL.
 */
unsigned transfer_queue_add(struct transfer_queue *queue, const struct place *source,
                            const struct place *destination,
                            const struct transfer_options *options);
/* It becomes TRANSFER_CANCELLED once its temporary files are gone. The old file is untouched. */
void transfer_queue_cancel(struct transfer_queue *queue, unsigned id);
/* Runs a failed or cancelled transfer again, from where it got to if that is still there. */
void transfer_queue_retry(struct transfer_queue *queue, unsigned id);
/* Drops those that are over from the list. Past 200 of them, the oldest go by themselves. */
void transfer_queue_clear(struct transfer_queue *queue);

/* Oldest first. */
size_t transfer_queue_count(const struct transfer_queue *queue);
const struct transfer_status *transfer_queue_at(const struct transfer_queue *queue, size_t index);
/* How many are waiting or running. */
size_t transfer_queue_unfinished(const struct transfer_queue *queue);
