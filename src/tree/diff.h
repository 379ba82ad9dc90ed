/* What differs between two manifests: the one comparison under every operation on trees. No I/O. */
#pragma once

#include "tree/manifest.h"

/* What has become of a name's contents. */
enum change_kind {
	CHANGE_NONE,
	CHANGE_ADDED,
	CHANGE_REMOVED,
	CHANGE_MODIFIED, /* in type, size, checksum, or where a link leads */
	/* Files of one size, of which one has no checksum yet; or something that cannot be read. */
	CHANGE_UNKNOWN,
};

struct entry_change {
	enum change_kind kind;
	struct entry *before, *after; /* in the manifests; NULL in the one that lacks the name */
	/* Of a name that both have. Times count to the second, which is all that a bridge keeps. */
	bool mode_differs, time_differs;
};

/* Of two entries that have one name. */
struct entry_change entry_compare(struct entry *before, struct entry *after);

/* Set the two manifests, which must be sorted, and zero-fill the rest. */
struct manifest_diff {
	const struct manifest *before, *after;
	size_t next_before, next_after;
};

/* Gives each name of either manifest once, in their order, and then false. */
bool manifest_diff_next(struct manifest_diff *diff, struct entry_change *change);
