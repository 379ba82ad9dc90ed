/*
 * Small files, links and folders that travel together, in memory. Each is one line of JSON, which
 * is its entry; after a file's line come its bytes. A file's entry has its checksum. A file that
 * could not be read is an ENTRY_MISSING whose target says why.
 */
#pragma once

#include "tree/root.h"

enum {
	/* What a sender aims for, by bundle_cost. As a tar it stays below what a bridge takes. */
	BUNDLE_TARGET_LENGTH = 8 * 1024 * 1024,
	/* What a receiver takes, since files may have grown since they were listed. */
	BUNDLE_MAX_LENGTH = 32 * 1024 * 1024,
};

/* At least what the entry takes up, in a bundle or in a tar. */
uint64_t bundle_cost(const struct entry *entry);

/* What is left of a bundle as entries are chosen for it. Set `room`, and zero-fill the rest. */
struct bundle_budget {
	uint64_t room;
	uint64_t names_length;
	size_t count;
};

/* Counts the entry in, unless it costs more than is left. The first always gets in. */
bool bundle_budget_take(struct bundle_budget *budget, const struct entry *entry);
/* How many entries, from the first on, get into a budget of `room`. */
size_t bundle_fit(const struct entry *entries, size_t count, uint64_t room);

/* A file's size is taken from `contents`, and its checksum too unless the entry has one. */
void bundle_add(struct buffer *bundle, const struct entry *entry, struct span contents);
/* Adds a regular file as it is now, or else why it cannot be read. It blocks. */
void bundle_add_from(struct buffer *bundle, struct root *root, const char *name);

/*
 * Takes an entry, which the caller finishes, off the front of a bundle that is not empty. It fails
 * with ERROR_PROTOCOL on a name that is not contained, other than the folder ".".
 */
bool bundle_next(struct span *bundle, struct entry *entry, struct span *contents,
                 struct error *error);
/* ERROR_CORRUPT if it is a file, and not what its checksum says. */
bool bundle_verify(const struct entry *entry, struct span contents, struct error *error);
/* The two above, and then root_put. Sets errno as that does, or to 0. */
bool bundle_put_next(struct span *bundle, struct root *root, struct error *error);
