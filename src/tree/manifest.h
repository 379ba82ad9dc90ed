/* A list of files: what a folder or a whole tree holds. */
#pragma once

#include "base/error.h"
#include "proto/entry.h"

enum {
	MANIFEST_MAX_COUNT = 2000000,
	MANIFEST_MAX_NAME_LENGTH = 4095,
	MANIFEST_MAX_TEXT_LENGTH = 256 * 1024 * 1024, /* all names and link targets together */
};

/* The start of the name of every temporary file of ours. No copy takes such a file along. */
#define TEMPORARY_PREFIX ".dunemux-tmp-"

/* Zero-filled is empty. */
struct manifest {
	struct entry *items;
	size_t count;
	size_t capacity;
	size_t text_length; /* of what manifest_take was given */
};

void manifest_finish(struct manifest *manifest);
/* Takes over the entry's strings and clears it, also when it fails with ERROR_LIMIT. */
bool manifest_take(struct manifest *manifest, struct entry *entry, struct error *error);
/* The same for all of `other`, which its owner still finishes. */
bool manifest_take_all(struct manifest *manifest, struct manifest *other, struct error *error);
/* Gives back the memory that was kept for more entries. */
void manifest_shrink(struct manifest *manifest);
/* Adds a copy, and returns it. The pointer holds until the manifest changes. */
NEVER_NULL struct entry *manifest_add(struct manifest *manifest, const struct entry *entry);

/* By name, byte by byte, with all that a folder holds straight after it. */
void manifest_sort(struct manifest *manifest);
/* Like strcmp, for that order. */
int manifest_compare(const char *left, const char *right);
/* In a sorted manifest; NULL if there is none. */
struct entry *manifest_find(const struct manifest *manifest, const char *name);
/* The same for the folder that holds `name`, which is "." if it has no slash. */
struct entry *manifest_find_parent(const struct manifest *manifest, const char *name);

/* Whether `name` stays below a folder: not absolute, and no part of it empty, "." or "..". */
bool name_is_contained(const char *name);
/* Whether `name` lies somewhere below `folder`. */
bool name_is_below(const char *name, const char *folder);
