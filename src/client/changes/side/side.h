/*
 * One side of a copy: the user's folder, or the sandbox's workspace. Its files are read into the
 * store as data, and written from there. No link in it is ever followed. These calls block.
 */
#pragma once

#include "client/changes/side/listing.h"
#include "client/changes/store/store.h"
#include "client/transfer/git_rules.h"
#include "tree/entry_refs.h"

struct copy_side {
	const char *name; /* "yours" or "sandbox": in file names, the record and conflict markers */
	struct store *store;
	struct volume *volume; /* NULL while it cannot be reached */
	char *path;
	mode_t umask;
	struct side_listing listing; /* see side_listing */
	struct strv unreadable;
};

/* Loads it if need be. */
struct side_listing *side_listing(struct copy_side *side);
bool side_save_listing(struct copy_side *side, struct error *error);
/* Forgets what is in memory; and with `is_wrong`, what is stored too. */
void side_forget_listing(struct copy_side *side, bool is_wrong);

/* Finding what has changed on a side since its listing was made. Zero-fill the rest. */
struct scan {
	struct copy_side *side;
	struct ignore_rules *rules;
	struct git_rules *learning; /* reads `rules` as the folders are entered; or NULL */
	const json_t *only;         /* its keys: the folders that may have changed; or NULL */
	size_t most_files;
	uint64_t most_bytes; /* to read */

	struct strv removed;
	struct entry_refs changed; /* in the listing */
	size_t listed;
	bool has_news; /* the listing is worth saving */
};

/* Brings the listing's entries up to date. After a failure of either step, forget the listing. */
bool scan_list(struct scan *scan, struct error *error);
/* Then reads what has changed into the store, which makes the listing's tree. */
bool scan_import(struct scan *scan, struct error *error);
void scan_finish(struct scan *scan);
/*
 * Makes the listing's tree show `changes`, which were just written, in case the side is never seen
 * again. The next scan reads those files anew.
 */
bool side_note_written(struct copy_side *side, const struct file_changes *changes,
                       struct error *error);
/* Counts `entry` as it was when it was last read, and tries it again next time. */
void side_note_unreadable(struct copy_side *side, struct entry *entry);

/*
 * `changes` lead from the listing's tree to another, and have no renames. The first adds the paths
 * that something outside the tree is in the way of. The second fails with ERROR_BUSY at a file
 * that was edited since it was listed. `source` is the side that they come from, or NULL.
 */
void side_find_obstacles(struct copy_side *side, const struct file_changes *changes,
                         struct strv *paths);
bool side_write(struct copy_side *side, struct copy_side *source,
                const struct file_changes *changes, struct error *error);
