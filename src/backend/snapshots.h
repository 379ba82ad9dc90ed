/*
 * Named copies of a sandbox's files, which the endpoint keeps. They are named by the rule for
 * sandboxes, outlive theirs, and start a new one through `from` in its settings. Needs
 * CAN_SNAPSHOT.
 */
#pragma once

#include <stdint.h>

#include "backend/backend.h"
#include "proto/target.h"

struct snapshot {
	const char *name;
	const char *sandbox; /* that it was taken of */
	uint64_t size;       /* in bytes; this and the times are 0 if unknown */
	uint64_t created_ms; /* since 1970 */
	uint64_t expires_ms;
};

typedef void snapshots_done(void *context, const struct error *error,
                            const struct snapshot *snapshots, size_t count);

/* Gives one result, and does not wake the sandbox. A name in use is ERROR_CONFLICT. */
void backend_save_snapshot(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *name, snapshots_done *done, void *context);
void backend_list_snapshots(struct backend *backend, struct scope *scope, snapshots_done *done,
                            void *context);
void backend_remove_snapshot(struct backend *backend, struct scope *scope, const char *name,
                             backend_done *done, void *context);
