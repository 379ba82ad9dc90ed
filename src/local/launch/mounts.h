/*
 * A local sandbox's buckets. Each is mounted outside, and then shown in the sandbox alone: on this
 * machine its path stays an empty folder, so nothing that copies or deletes there can enter it.
 * These calls block, and need the folder's lock.
 */
#pragma once

#include "local/storage/folder.h"
#include "local/system/process.h"
#include "proto/settings.h"

/* For a sandbox that has just started. After a failure, call buckets_stop. */
bool buckets_start(const struct folder *folder, const struct sandbox_settings *settings,
                   struct process agent, const struct work *work, struct error *error);
/* Tries each bucket that is new in `after`, and leaves the sandbox as it is. */
bool buckets_check(const struct folder *folder, const struct sandbox_settings *before,
                   const struct sandbox_settings *after, const struct work *work,
                   struct error *error);
/* Unmounts and mounts what differs. In a stopped sandbox a new one is only tried. */
bool buckets_change(const struct folder *folder, const struct sandbox_settings *before,
                    const struct sandbox_settings *after, const struct work *work,
                    struct error *error);
/* Waits for pending writes, and unmounts all. It fails if some were not written, and keeps those.
 */
bool buckets_stop(const struct folder *folder, const struct work *work, struct error *error);
