/*
 * The buckets that were mounted in a bridge's sandboxes from this machine. A bridge forgets them
 * with the container. Each is noted as bucket_mount_format writes it, and so with no key.
 */
#pragma once

#include "backend/wire/stored_state.h"

extern const struct state_file mounts_file;

/* Adds those of the call's sandbox to `mounts`. `root` is the contents of mounts_file. */
bool mounts_read(const struct call *call, const json_t *root, struct strv *mounts,
                 struct error *error);
/* Notes the mount at `path`, or with a NULL `text` that there is none. Ends the call. */
void mounts_set(struct call *call, const char *path, const char *text);
/* For a sandbox that has been removed. Nobody waits for this. */
void mounts_forget(const struct call *call);
