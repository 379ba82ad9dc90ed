/* One call of this folder's interface, on its way to a thread and back. */
#pragma once

#include "local/snapshots.h"
#include "local/storage/folder.h"

struct local_operation;

/* Runs on a thread. `folder` is the named sandbox's, or NULL if the operation names none. */
typedef bool (*operation_fn)(struct local_operation *operation, struct folder *folder,
                             const struct work *work);

struct local_operation {
	operation_fn perform;
	/* One is set. */
	local_callback done;
	local_sandbox_callback sandbox_done;
	local_list_callback list_done;
	local_snapshots_callback snapshots_done;

	const char *name;
	const char *snapshot;
	const struct sandbox_options *wanted;

	/* The operation's results. All that they point to is freed with the operation. */
	struct error error;
	struct local_sandbox *sandboxes;
	size_t sandbox_count;
	struct local_snapshot *snapshots;
	size_t snapshot_count;
};

/* Copies the operation, with its arguments. */
void operation_start(struct scope *scope, const struct local_operation *operation, void *context);
