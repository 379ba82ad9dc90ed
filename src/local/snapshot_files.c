#include "local/snapshot_files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/paths.h"
#include "local/system/clone_tree.h"
#include "local/system/remove_tree.h"
#include "proto/json.h"
#include "proto/target.h"

enum {
	SNAPSHOT_VERSION = 1
};

static bool is_whole(const struct folder *folder)
{
	return access(folder->settings, F_OK) == 0;
}

static bool not_found(const char *name, struct error *error)
{
	error_set(error, ERROR_NOT_FOUND, "there is no local snapshot \"%s\"", name);
	return error_advise(error, "list them with: dunemux -e local snapshot ls");
}

/* The folder is to be finished, also after a failure. */
static bool lock_snapshot(struct folder *folder, const char *name, bool create,
                          const struct work *work, struct error *error)
{
	folder_init(folder, FOLDER_OF_SNAPSHOT, name);
	if (!snapshot_name_check(name, error))
		return false;
	if (folder_lock(folder, create, work, error))
		return true;
	return error->kind == ERROR_NOT_FOUND ? not_found(name, error) : false;
}

/* The sandbox is not shown our own folders, and neither may a fork of it be. */
static bool check_workspace(const char *workspace, struct error *error)
{
	struct strv own = {0};
	folder_list_own(&own);
	const char *inside = NULL;
	for (size_t i = 0; i < own.count && !inside; i++)
		inside = path_within(own.items[i], workspace) ? own.items[i] : NULL;
	if (inside)
		error_set(error, ERROR_UNSUPPORTED, "cannot copy %s: it holds dunemux's own %s",
		          workspace, inside);
	strv_finish(&own);
	return !inside;
}

static bool write_description(const struct folder *folder, const struct local_snapshot *snapshot,
                              struct error *error)
{
	json_t *object = json_pack("{si ss sI sI}", "version", SNAPSHOT_VERSION, "sandbox",
	                           snapshot->sandbox, "size", (json_int_t)snapshot->size, "created",
	                           (json_int_t)snapshot->created_ms);
	return folder_write_settings(folder, object, error);
}

static bool fill(const struct folder *folder, const struct folder *sandbox, const char *workspace,
                 const struct work *work, struct error *error)
{
	struct local_snapshot snapshot = {.sandbox = sandbox->name, .created_ms = clock_wall_ms()};
	bool filled = folder_begin_copy(folder, error) &&
	              clone_tree(workspace, folder->workspace, work, &snapshot.size, error) &&
	              clone_tree(sandbox->home, folder->home, work, &snapshot.size, error) &&
	              write_description(folder, &snapshot, error);
	struct error ignored;
	if (!filled)
		folder_remove(folder, &ignored);
	return filled;
}

bool snapshot_files_save(const char *name, const struct folder *sandbox, const char *workspace,
                         const struct work *work, struct local_snapshot *saved, struct error *error)
{
	if (!check_workspace(workspace, error))
		return false;
	folder_sweep();
	struct folder folder;
	bool done = lock_snapshot(&folder, name, true, work, error);
	if (done && is_whole(&folder)) {
		error_set(error, ERROR_CONFLICT, "there is a snapshot \"%s\" already", name);
		done = error_advise(error, "remove it first with: dunemux -e local snapshot rm %s",
		                    name);
	}
	done = done && fill(&folder, sandbox, workspace, work, error) &&
	       (snapshot_files_describe(name, saved) || not_found(name, error));
	folder_finish(&folder);
	return done;
}

bool snapshot_files_describe(const char *name, struct local_snapshot *snapshot)
{
	struct folder folder;
	struct error ignored;
	folder_init(&folder, FOLDER_OF_SNAPSHOT, name);
	json_t *object = folder_read_json(folder.settings, SNAPSHOT_VERSION, &ignored);
	const char *sandbox = json_get_string(object, "sandbox");
	bool whole = is_whole(&folder);
	if (whole)
		*snapshot = (struct local_snapshot){
			.name = xstrdup(name),
			.sandbox = xstrdup(sandbox ? sandbox : ""),
			.size = (uint64_t)json_get_integer(object, "size", 0, INT64_MAX, 0),
			.created_ms =
				(uint64_t)json_get_integer(object, "created", 0, INT64_MAX, 0),
		};
	json_decref(object);
	folder_finish(&folder);
	return whole;
}

bool snapshot_files_restore(const char *name, const struct folder *sandbox, bool home_only,
                            const struct work *work, struct error *error)
{
	struct folder folder;
	json_t *object = NULL;
	uint64_t size = 0;
	folder_sweep();
	bool restored = lock_snapshot(&folder, name, false, work, error) &&
	                (is_whole(&folder) || not_found(name, error)) &&
	                (object = folder_read_json(folder.settings, SNAPSHOT_VERSION, error)) &&
	                folder_begin_copy(sandbox, error) &&
	                (home_only ||
	                 clone_tree(folder.workspace, sandbox->workspace, work, &size, error)) &&
	                clone_tree(folder.home, sandbox->home, work, &size, error);
	json_decref(object);
	folder_finish(&folder);
	return restored;
}

/* In one step, so that half a snapshot never passes for a whole one. It needs no free space. */
static bool mark_unfinished(const struct folder *folder, struct error *error)
{
	return !is_whole(folder) ||
	       (tree_remove(folder->unfinished, error) &&
	        (rename(folder->settings, folder->unfinished) == 0 ||
	         error_set_errno(error, errno, "cannot delete %s", folder->settings)));
}

bool snapshot_files_remove(const char *name, const struct work *work, struct error *error)
{
	struct folder folder;
	bool removed = lock_snapshot(&folder, name, false, work, error) &&
	               mark_unfinished(&folder, error) && folder_remove(&folder, error);
	folder_finish(&folder);
	folder_sweep();
	return removed;
}
