/* Going through all that is below a folder, an entry at a time, following no link. It blocks. */
#pragma once

#include "tree/root.h"

struct walk;

enum walk_result {
	WALK_ENTRY,
	WALK_OVER,
	WALK_FAILED,
};

/*
 * Unless `nested`, it stays in the folder itself. A bucket that is mounted below it counts as an
 * empty folder. A failure also sets errno.
 */
struct walk *walk_open(const char *path, bool nested, struct error *error);
/*
 * Before the first entry of a nested walk: it is to give only what lies directly in these folders,
 * of which "." is the top. It passes over those that are not there, or cannot be read.
 */
void walk_limit(struct walk *walk, const char *const *folders);
/*
 * After walk_limit, with a digest or 0 for each of its folders, which stay borrowed. A folder that
 * still has its digest gives one ENTRY_UNCHANGED, named "*" within it, and nothing else.
 */
void walk_skip_unchanged(struct walk *walk, const uint64_t *digests);
void walk_close(struct walk *walk);

/*
 * A folder comes before what it holds. In a nested walk, one that cannot be read is ENTRY_MISSING,
 * so that it is not taken for empty. The caller finishes the entry.
 */
enum walk_result walk_next(struct walk *walk, struct entry *entry, struct error *error);

/*
 * The digest of what lies directly in a folder: start from EMPTY_FOLDER_DIGEST, and add each entry
 * in any order. It is 0 for good after one that could change unnoticed.
 */
enum {
	EMPTY_FOLDER_DIGEST = 1
};
uint64_t folder_digest_add(uint64_t digest, const struct entry *entry);
