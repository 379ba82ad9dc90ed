/* Going through all that is below a folder, an entry at a time, following no link. It blocks. */
#pragma once

#include "tree/root.h"

struct walk;

enum walk_result {
	WALK_ENTRY,
	WALK_OVER,
	WALK_FAILED,
};

/* Unless `nested`, it stays in the folder itself. A failure also sets errno. */
struct walk *walk_open(const char *path, bool nested, struct error *error);
/*
 * Before the first entry of a nested walk: it is to give only what lies directly in these folders,
 * of which "." is the top. It passes over those that are not there, or cannot be read.
 */
void walk_limit(struct walk *walk, const char *const *folders);
void walk_close(struct walk *walk);

/*
 * A folder comes before what it holds. In a nested walk, one that cannot be read is ENTRY_MISSING,
 * so that it is not taken for empty. The caller finishes the entry.
 */
enum walk_result walk_next(struct walk *walk, struct entry *entry, struct error *error);
