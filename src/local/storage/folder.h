/*
 * A sandbox's folder, and the lock that lets one client at a time change it. It holds:
 *
 *	settings.json      its settings
 *	run.json, log      its processes and socket, and what they printed
 *	gateway            its gateway's socket, while it has one
 *	workspace/, home/  its files
 *	overlays/          what it has written in the folders of --with
 *	records/           and this, where its agent keeps what its jobs have shown
 *	unfinished         is there while those two are only part of a copy
 */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/strv.h"
#include "loop/work.h"

struct folder {
	char *name;
	char *path;
	char *settings, *run, *log, *workspace, *home, *records, *lock, *unfinished;
	char *overlays, *gateway; /* full paths */
	int lock_fd;
};

enum folder_kind {
	FOLDER_OF_SANDBOX,
	FOLDER_OF_SNAPSHOT,
	FOLDER_OF_CHECK, /* a sandbox that no listing shows */
};

/* Where all of that kind are. The caller frees it. */
char *folder_parent(enum folder_kind kind);
/* Sorted. Some may be folders in the making, with nothing in them yet. */
bool folder_list(enum folder_kind kind, struct strv *names, struct error *error);
/* Adds the real paths of dunemux's own folders (config, state, data, sockets), made or not. */
void folder_list_own(struct strv *paths);

/* Touches nothing on disk. */
void folder_init(struct folder *folder, enum folder_kind kind, const char *name);
/* Also unlocks it. */
void folder_finish(struct folder *folder);

/* Touches the folder itself, since a watch on its parent hears of nothing inside it. */
void folder_announce_change(const struct folder *folder);

/* False for a copy that was never finished. */
bool folder_holds_sandbox(const struct folder *folder);
/* Waits for the lock, unless `work` is NULL. Without `create`, no folder is ERROR_NOT_FOUND. */
bool folder_lock(struct folder *folder, bool create, const struct work *work, struct error *error);
/* Deletes its workspace and home. */
bool folder_empty(const struct folder *folder, struct error *error);
/* The settings go last, so that what is only half deleted can be deleted again. */
bool folder_remove(const struct folder *folder, struct error *error);
/* Deletes the unfinished copies, of sandboxes and of snapshots, that killed clients have left. */
void folder_sweep(void);

/* Empties a locked folder that has no settings, and marks it as unfinished until it gets them. */
bool folder_begin_copy(const struct folder *folder, struct error *error);

/* Reads a JSON file of up to `version`. A newer one is ERROR_UNSUPPORTED, nonsense ERROR_CORRUPT.
 */
json_t *folder_read_json(const char *path, int version, struct error *error);
/*
 * Takes over the reference. If that finishes a copy, all of the folder is on disk afterwards.
 * For a new sandbox the wait for the disk is a second step, so that it can overlap the start.
 */
bool folder_write_settings(const struct folder *folder, json_t *object, struct error *error);
bool folder_sync_settings(const struct folder *folder, struct error *error);
