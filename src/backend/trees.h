/*
 * Moving whole folders to and from a sandbox: the steps that client/transfer is made of. Names are
 * below the folder at `path`, and no link among them is followed.
 */
#pragma once

#include "backend/contents.h"

/*
 * All that is below the folder, in the order of manifest_sort, with no name that leads out of it.
 * A folder that cannot be read is ENTRY_MISSING.
 */
void backend_list_tree(struct backend *backend, struct scope *scope, const char *sandbox,
                       const char *path, files_done *done, void *context);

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
};

/* Gives entries that have a name and a checksum, and leaves out those that it cannot tell. */
void backend_checksum_files(struct backend *backend, struct scope *scope,
                            const struct selection *files, files_done *done, void *context);

/* The bundle (archive/bundle.h) is as the sandbox sent it: it may lack files, or have others. */
void backend_pack_files(struct backend *backend, struct scope *scope, const struct selection *files,
                        data_listener *data, backend_done *done, void *context);
/*
 * Makes the folder if need be, and puts each entry in it as root_put does, up to the first that
 * fails. `bundle` is borrowed until the callback.
 */
void backend_unpack_files(struct backend *backend, struct scope *scope, const char *sandbox,
                          const char *path, struct span bundle, progress_listener *progress,
                          backend_done *done, void *context);
