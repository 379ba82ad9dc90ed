/*
 * Named copies of a local sandbox's workspace and home. A new sandbox starts from one through
 * `from` in its settings. Snapshots outlive the sandbox, and are named by the rule for sandboxes.
 */
#pragma once

#include <stdint.h>

#include "local/local.h"

struct local_snapshot {
	const char *name;
	const char *sandbox; /* that it was taken of */
	uint64_t size;       /* of its files, in bytes */
	uint64_t created_ms; /* since 1970 */
};

typedef void (*local_snapshots_callback)(void *context, const struct error *error,
                                         const struct local_snapshot *snapshots, size_t count);

/* Gives one result. The sandbox may be running or stopped. A name in use is ERROR_CONFLICT. */
void local_save_snapshot(struct scope *scope, const char *sandbox, const char *name,
                         local_snapshots_callback done, void *context);
/* Sorted by name. */
void local_list_snapshots(struct scope *scope, local_snapshots_callback done, void *context);
void local_remove_snapshot(struct scope *scope, const char *name, local_callback done,
                           void *context);
