/*
 * What a sandbox has changed in its copy of a project (doc/changes.md). The base is the state that
 * the copy and the user's folder last had in common.
 *
 * Here and in the other headers of this folder, an operation runs on a thread, after any other on
 * the same copy in any client. It copies its arguments, and lends its results to the callback. A
 * sandbox with neither --copy nor --dir is ERROR_UNSUPPORTED. A local one is never woken.
 */
#pragma once

#include "base/strv.h"
#include "client/changes/store/file_change.h"
#include "client/core/ref.h"

/* Zero-filled but for `sandbox`, it asks for all that was not applied yet. */
struct changes_request {
	struct sandbox_ref sandbox;
	unsigned from, to;        /* checkpoints; 0 is the base, and the files as they are now */
	const char *const *paths; /* files or folders, NULL-terminated; NULL or none is all */
	const char *relative_to;  /* a folder here; if it is in the project, paths start there */
	bool wakes;               /* a stopped sandbox that has kept its files, to look at them */
	bool with_patch;
};

struct changes {
	struct object_id from, to; /* while these stay the same, so do the files */
	struct file_changes files;
	size_t added, removed; /* lines, in all */
	struct buffer patch;   /* as `git apply` takes it; its bytes may be anything */

	char *folder;      /* the user's */
	bool is_shared;    /* by --dir: it can only be looked at */
	bool is_last_seen; /* the sandbox is stopped or has lost its files: this is how they were */
	bool is_on_branch; /* `to` is what was last brought to a branch */
	/* New, and hidden by the ignore rules. What such a folder holds is not looked at. */
	size_t hidden_files, hidden_folders;
	struct strv unreadable; /* the first 100; each counts as it was when it was last read */
};

typedef void changes_done(void *context, const struct error *error, const struct changes *changes);

void client_list_changes(struct client *client, struct scope *scope,
                         const struct changes_request *request, changes_done *done, void *context);
/* To keep a result: finish the copy. */
struct changes changes_clone(const struct changes *changes);
void changes_finish(struct changes *changes);
/* Adds to `chosen` the changes at or below any of `paths`, or all if there are none. */
void changes_choose(const struct file_changes *all, const struct strv *paths,
                    struct file_changes *chosen);

/* As in "@@ -old_start,old_count +new_start,new_count @@". */
struct hunk_range {
	size_t old_start, old_count, new_start, new_count;
};

struct hunk {
	struct hunk_range range;
	struct span heading; /* that line, without its end */
	struct span lines;   /* each starts with ' ', '-', '+' or '\', and ends in '\n' */
};

/* Part of what client_list_changes gave. Whatever the sandbox has done since is no part of it. */
struct change_selection {
	struct sandbox_ref sandbox;
	struct object_id from, to;
	const char *const *paths;      /* NULL or none is all; either name selects a rename */
	const struct hunk_range *hunk; /* of the one file that `paths` names; or NULL */
};

typedef void hunks_done(void *context, const struct error *error, const struct hunk *hunks,
                        size_t count);

/* Of one file; a binary one has none. It does not contact the sandbox. ERROR_LIMIT past 32 MiB. */
void client_list_hunks(struct client *client, struct scope *scope,
                       const struct change_selection *file, hunks_done *done, void *context);
