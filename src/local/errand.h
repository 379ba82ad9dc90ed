/* One call of this folder's interface, on its way to a thread and back. */
#pragma once

#include "local/folder.h"
#include "local/snapshots.h"

struct errand;

/* Runs on a thread. `folder` is the named sandbox's, or NULL if the errand names none. */
typedef bool (*errand_operation)(struct errand *errand, struct folder *folder,
                                 const struct work *work);

struct errand {
	errand_operation operation;
	/* One is set. */
	local_callback done;
	local_sandbox_callback sandbox_done;
	local_list_callback list_done;
	local_snapshots_callback snapshots_done;

	const char *name;
	const char *snapshot;
	const struct sandbox_options *wanted;

	/* The operation's results. All that they point to is freed with the errand. */
	struct error error;
	struct local_sandbox *sandboxes;
	size_t sandbox_count;
	struct local_snapshot *snapshots;
	size_t snapshot_count;
};

/* Copies the errand, with its arguments. */
void errand_start(struct scope *scope, const struct errand *errand, void *context);
