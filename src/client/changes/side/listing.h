/*
 * What a side held when it was last looked at, folder by folder, and the tree that has those files.
 * It is a cache: without it every file is read again. A folder's entries are parsed only when they
 * are asked for, so that a look at a large project costs little more than its changed folders.
 */
#pragma once

#include "client/changes/store/file_change.h"
#include "tree/manifest.h"

struct listed_folder {
	char *name;      /* "." for the top */
	uint64_t digest; /* see tree/walk.h; 0 if it must be listed again */
	bool is_gone;
	bool has_left_out; /* it holds an ENTRY_OTHER */
	/*
	 * Sorted, by their whole names; read them through listing_entries. One that is left out of
	 * the tree is an ENTRY_OTHER, and has its real type as `target_type`.
	 */
	struct manifest entries;
	struct span unparsed;

	/* For the scan that is under way. */
	bool is_asked;
	struct manifest answer;
};

struct side_listing {
	struct object_id tree;
	struct listed_folder **folders; /* each comes after the one that holds it */
	size_t count, capacity;
	json_t *numbers; /* places in `folders`, by name */
	struct buffer text;
};

/* Blocks. A file that is missing or damaged gives a listing of no files and no tree. */
void listing_load(struct side_listing *listing, const char *path);
bool listing_save(const struct side_listing *listing, const char *path, struct error *error);
/* Harmless on one that is zero-filled. */
void listing_finish(struct side_listing *listing);

/* NULL if there is none. The second is for the folder that holds `name`. */
struct listed_folder *listing_folder(const struct side_listing *listing, const char *name);
struct listed_folder *listing_parent(const struct side_listing *listing, const char *name);
NEVER_NULL struct listed_folder *listing_add_folder(struct side_listing *listing, const char *name);

struct manifest *listing_entries(struct listed_folder *folder);
/* NULL if there is none. */
struct entry *listing_find(const struct side_listing *listing, const char *name);
