/* Comparing and merging trees in a git folder of ours. These block. */
#pragma once

#include "base/strv.h"
#include "client/changes/store/file_change.h"
#include "client/changes/store/git.h"

enum comparison {
	COMPARE_PATHS = 0,
	COMPARE_RENAMES = 1 << 0,
	COMPARE_LINES = 1 << 1, /* sets `added`, `removed` and `is_binary` */
};

/* Adds to `changes`. `how` is any of the above together. */
bool trees_compare(const struct git *git, const struct object_id *from, const struct object_id *to,
                   unsigned how, struct file_changes *changes, struct error *error);
/* Of `paths`, or of all if there are none. Without `is_complete`, binary files are only named. */
bool trees_patch(const struct git *git, const struct object_id *from, const struct object_id *to,
                 const struct strv *paths, bool is_complete, struct buffer *patch,
                 struct error *error);

struct tree_merge {
	struct object_id base, ours, theirs;
	const char *our_name, *their_name; /* for conflict markers */
};

/* Adds the paths that conflict to `conflicts`. Text files among them get markers in `merged`. */
bool trees_merge(const struct git *git, const struct tree_merge *merge, struct object_id *merged,
                 struct strv *conflicts, struct error *error);
