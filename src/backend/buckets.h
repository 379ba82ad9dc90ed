/* Buckets as folders of a sandbox. The keys are found as proto/bucket.h names them. */
#pragma once

#include "backend/sandboxes.h"
#include "proto/bucket.h"

void backend_mount_bucket(struct backend *backend, struct scope *scope, const char *sandbox,
                          const struct bucket_mount *mount, backend_done *done, void *context);
/* Waits for pending writes. If some are not written it fails, and the bucket stays. */
void backend_unmount_bucket(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, backend_done *done, void *context);
/* They are the `mounts` of the result's settings, and not yet checked. */
void backend_list_buckets(struct backend *backend, struct scope *scope, const char *sandbox,
                          sandbox_done *done, void *context);

/* The item of such `mounts` at `path`, which may also be a whole item; or NULL. */
const char *bucket_find(const struct strv *mounts, const char *path);
