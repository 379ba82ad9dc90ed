/* A sync after every edit: client_keep_in_sync. */
#include <stdlib.h>

#include "base/list.h"
#include "base/paths.h"
#include "client/changes/sync.h"
#include "loop/folder_watch.h"
#include "loop/loop.h"
#include "tree/name.h"

enum {
	/* An editor saves in several steps. */
	SETTLE_MS = 15,
	/* After a failure or a conflict, and while some folder cannot be watched. */
	RETRY_MS = 2000,
};

struct sync_watch {
	struct client *client;
	struct scope *scope;
	struct sandbox_ref sandbox;
	struct loop_timer *timer;
	struct list folders;
	json_t *edited; /* NULL if every folder must be looked at */
	bool is_syncing, is_due;
	merge_done *synced;
	void *context;
};

struct watched_folder {
	struct list link;
	struct sync_watch *watch;
	struct scope *scope;
	const char *name;
	bool has_changed; /* since it was first watched */
};

static void sync_soon(struct sync_watch *watch)
{
	if (!watch->is_syncing && !watch->is_due)
		loop_timer_start(watch->timer, SETTLE_MS);
	watch->is_due = true;
}

static void note_edit(struct sync_watch *watch, const char *folder)
{
	if (watch->edited)
		sync_add_folder(watch->edited, folder);
	sync_soon(watch);
}

static void on_edit(void *context)
{
	struct watched_folder *folder = context;
	folder->has_changed = true;
	note_edit(folder->watch, folder->name);
}

static bool watch_folder(struct sync_watch *watch, const char *top, const char *name)
{
	struct scope *scope = scope_create(watch->scope);
	struct watched_folder *folder = scope_alloc(scope, sizeof(*folder));
	*folder = (struct watched_folder){
		.watch = watch, .scope = scope, .name = scope_strdup(scope, name)};
	char *path = path_join(top, name);
	bool is_watched = folder_watch(scope, path, on_edit, folder);
	free(path);
	if (is_watched)
		list_append(&watch->folders, &folder->link);
	else
		scope_destroy(scope);
	return is_watched;
}

/* Returns whether all are watched. One that is new may have been edited before its watch began. */
static bool update_watches(struct sync_watch *watch, const char *top, const struct strv *folders)
{
	json_t *unwatched = json_object();
	for (size_t i = 0; i < folders->count; i++)
		name_set_add(unwatched, folders->items[i]);
	/* A folder that has changed may have been replaced by another of its name. */
	LIST_FOR_EACH (struct watched_folder, folder, &watch->folders, link) {
		if (!folder->has_changed && json_object_del(unwatched, folder->name) == 0)
			continue;
		list_remove(&folder->link);
		scope_destroy(folder->scope);
	}
	bool has_all = true;
	for (size_t i = 0; i < folders->count; i++) {
		if (!json_object_get(unwatched, folders->items[i]))
			continue;
		if (watch_folder(watch, top, folders->items[i]))
			note_edit(watch, folders->items[i]);
		else
			has_all = false;
	}
	json_decref(unwatched);
	return has_all;
}

static void on_synced(void *context, const struct error *error, const struct merge_result *result,
                      const char *top, const struct strv *folders)
{
	struct sync_watch *watch = context;
	bool is_watching = folders && update_watches(watch, top, folders);
	watch->is_syncing = false;
	if (error || !is_watching || result->conflicts.count > 0) {
		json_decref(watch->edited);
		watch->edited = NULL;
	}
	if (watch->is_due || !watch->edited)
		loop_timer_start(watch->timer,
		                 watch->is_due && watch->edited ? SETTLE_MS : RETRY_MS);
	watch->synced(watch->context, error, result);
}

static void start_sync(void *context)
{
	struct sync_watch *watch = context;
	watch->is_syncing = true;
	watch->is_due = false;
	sync_start(watch->client, watch->scope, &watch->sandbox, watch->edited, on_synced, watch);
	watch->edited = json_object();
}

static void release(void *context)
{
	json_decref(((struct sync_watch *)context)->edited);
}

void client_keep_in_sync(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, merge_done *synced, void *context)
{
	struct sync_watch *watch = scope_alloc(scope, sizeof(*watch));
	*watch = (struct sync_watch){client, scope, *sandbox, .synced = synced, .context = context};
	scope_on_destroy(scope, release, watch);
	watch->timer = loop_timer_create(scope, start_sync, watch);
	list_init(&watch->folders);
	start_sync(watch);
}
