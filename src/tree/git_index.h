/*
 * The names that git tracks, read from its index (gitformat-index(5), versions 2 to 4). Git itself
 * cannot be asked: reading an index makes it run what the repository's config names. No I/O.
 */
#pragma once

#include "tree/manifest.h"

enum {
	GIT_INDEX_MAX_LENGTH = 512 * 1024 * 1024
};

/*
 * Adds entries that have only a name and git's mode, unsorted. If the index is split, it sets
 * `shared_id`, and the rest of the names come from git_index_read_shared; otherwise it empties
 * that.
 */
bool git_index_read(struct span index, struct manifest *names, char shared_id[CHECKSUM_SIZE],
                    struct error *error);
/* `shared` is the file "sharedindex." and that id. Adds the names that `index` has not deleted. */
bool git_index_read_shared(struct span index, struct span shared, struct manifest *names,
                           struct error *error);
