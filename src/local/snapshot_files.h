/*
 * Snapshots on disk. Each is a folder like a sandbox's, whose settings.json is written last and so
 * marks it whole. These calls block. Whoever also locks a sandbox does that first. The caller
 * frees the strings of a `struct local_snapshot` that is filled in.
 */
#pragma once

#include "local/snapshots.h"
#include "local/storage/folder.h"

bool snapshot_files_save(const char *name, const struct folder *sandbox, const char *workspace,
                         const struct work *work, struct local_snapshot *saved,
                         struct error *error);
/* False unless it is whole. One whose description cannot be read has only its name. */
bool snapshot_files_describe(const char *name, struct local_snapshot *snapshot);
/* Gives a sandbox that has no files yet those of the snapshot, or only its home. */
bool snapshot_files_restore(const char *name, const struct folder *sandbox, bool home_only,
                            const struct work *work, struct error *error);
bool snapshot_files_remove(const char *name, const struct work *work, struct error *error);
