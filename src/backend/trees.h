/*
 * Moving whole folders to and from a sandbox: the steps that client/transfer is made of. Names are
 * below the folder at `path`, and no link among them is followed.
 */
#pragma once

#include "backend/contents.h"

enum {
	SELECTION_TARGET_LENGTH = 3 * 1024 * 1024
};

/* What a name adds to a request. */
size_t selection_cost(const char *name);

/* `names` ends with NULL, and costs little more than SELECTION_TARGET_LENGTH at most. */
struct selection {
	const char *sandbox;
	const char *path;
	const char *const *names;
	const uint64_t *digests; /* of folders to list, as for walk_skip_unchanged; or NULL */
};

struct manifest;
/* `tree` is NULL after an error. The callback may take what it holds, since that can be much. */
typedef void tree_done(void *context, const struct error *error, struct manifest *tree);

/*
 * What lies directly in the named folders, of which "." is the top; with no names, all that is
 * below `path`. It is in no order, and has no name that leads out of the folder. A folder that
 * cannot be read is ENTRY_MISSING. An endpoint may take no notice of `digests`.
 */
void backend_list_tree(struct backend *backend, struct scope *scope,
                       const struct selection *folders, tree_done *done, void *context);

/* Gives entries that have a name and a checksum, and leaves out those that it cannot tell. */
void backend_checksum_files(struct backend *backend, struct scope *scope,
                            const struct selection *files, tree_done *done, void *context);

/* The bundle (tree/bundle.h) is as the sandbox sent it: it may lack files, or have others. */
void backend_pack_files(struct backend *backend, struct scope *scope, const struct selection *files,
                        data_listener *data, backend_done *done, void *context);
/*
 * Makes the folder if need be, and puts each entry in it as root_put does, up to the first that
 * fails. `bundle` is borrowed until the callback.
 */
void backend_unpack_files(struct backend *backend, struct scope *scope, const char *sandbox,
                          const char *path, struct span bundle, progress_listener *progress,
                          backend_done *done, void *context);
/* The same for a list of replacements (tree/replacement.h), in a folder that is there. */
void backend_replace_files(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *path, struct span replacements, backend_done *done,
                           void *context);
/* Ends once all that was written to the folder's file system is on its disk. */
void backend_sync_folder(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, backend_done *done, void *context);
