/* One sync, as client_keep_in_sync needs it. */
#pragma once

#include "client/changes/merge.h"
#include "proto/json.h"

/* `folders` are all that the user's side has, by their names below `top`; or NULL if not known. */
typedef void sync_done(void *context, const struct error *error, const struct merge_result *result,
                       const char *top, const struct strv *folders);

/* The keys of `edited`, which it takes over, are the folders to look in. NULL is all of them. */
void sync_start(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                json_t *edited, sync_done *done, void *context);
/* Adds a folder, and those above it, to such a set. */
void sync_add_folder(json_t *folders, const char *name);
