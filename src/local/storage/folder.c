#include "local/storage/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/units.h"
#include "local/system/path_set.h"
#include "local/system/process.h"
#include "local/system/remove_tree.h"
#include "proto/json.h"
#include "proto/target.h"

enum {
	JSON_FILE_LIMIT = 1024 * 1024
};

char *folder_parent(enum folder_kind kind)
{
	static const char *const names[] = {
		[FOLDER_OF_SANDBOX] = "sandboxes",
		[FOLDER_OF_SNAPSHOT] = "snapshots",
		[FOLDER_OF_CHECK] = "checks",
	};
	char *data = path_user_directory(USER_DATA);
	char *parent = path_join(data, names[kind]);
	free(data);
	return parent;
}

static int has_sandbox_name(const struct dirent *entry)
{
	struct error ignored;
	return sandbox_name_check(entry->d_name, &ignored);
}

static int compare_names(const struct dirent **left, const struct dirent **right)
{
	return strcmp((*left)->d_name, (*right)->d_name);
}

bool folder_list(enum folder_kind kind, struct strv *names, struct error *error)
{
	char *parent = folder_parent(kind);
	struct dirent **entries = NULL;
	int count = scandir(parent, &entries, has_sandbox_name, compare_names);
	bool listed = count >= 0 || errno == ENOENT ||
	              error_set_errno(error, errno, "cannot list %s", parent);
	for (int i = 0; i < count; i++) {
		strv_push(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(parent);
	return listed;
}

void folder_list_own(struct strv *paths)
{
	struct error ignored;
	char *config = path_user_directory(USER_CONFIG);
	/* The config file may be a link into a folder of dotfiles. */
	char *all[] = {path_runtime_directory(&ignored), config, path_join(config, "config"),
	               path_user_directory(USER_STATE), path_user_directory(USER_DATA)};
	for (size_t i = 0; i < COUNT_OF(all); i++) {
		char *real = all[i] ? path_resolve_partly(all[i]) : NULL;
		if (real)
			strv_push(paths, real);
		free(real);
		free(all[i]);
	}
}

void folder_init(struct folder *folder, enum folder_kind kind, const char *name)
{
	char *parent = folder_parent(kind);
	char *path = path_join(parent, name);
	free(parent);
	*folder = (struct folder){
		.name = xstrdup(name),
		.path = path,
		.settings = path_join(path, "settings.json"),
		.run = path_join(path, "run.json"),
		.log = path_join(path, "log"),
		.workspace = path_join(path, "workspace"),
		.home = path_join(path, "home"),
		.records = path_join(path, "records"),
		.lock = path_join(path, "lock"),
		.unfinished = path_join(path, "unfinished"),
		.overlays = path_join(path, "overlays"),
		.gateway = path_join(path, "gateway"),
		.lock_fd = -1,
	};
}

/* Closing is not enough while a fork on another thread holds a copy. */
static void unlock(struct folder *folder)
{
	if (folder->lock_fd < 0)
		return;
	flock(folder->lock_fd, LOCK_UN);
	close(folder->lock_fd);
	folder->lock_fd = -1;
}

void folder_finish(struct folder *folder)
{
	unlock(folder);
	char *all[] = {folder->name, folder->records,    folder->path,      folder->settings,
	               folder->run,  folder->log,        folder->workspace, folder->home,
	               folder->lock, folder->unfinished, folder->overlays,  folder->gateway};
	for (size_t i = 0; i < COUNT_OF(all); i++)
		free(all[i]);
}

void folder_announce_change(const struct folder *folder)
{
	utimensat(AT_FDCWD, folder->path, NULL, 0);
}

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

/* Files without settings are a damaged sandbox, and not a free name. */
bool folder_holds_sandbox(const struct folder *folder)
{
	return exists(folder->settings) ||
	       ((exists(folder->home) || exists(folder->workspace)) && !exists(folder->unfinished));
}

static bool wait_for_lock(const struct folder *folder, const struct work *work, struct error *error)
{
	while (flock(folder->lock_fd, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK || !work)
			return error_set_errno(error, errno, "cannot lock %s", folder->lock);
		if (work_cancelled(work))
			return error_set(error, ERROR_CANCELLED, "cancelled");
		poll_pause();
	}
	return true;
}

static bool lock_is_current(const struct folder *folder)
{
	struct stat held, named;
	return fstat(folder->lock_fd, &held) == 0 && stat(folder->lock, &named) == 0 &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* It goes round again when another client removed the folder under us. */
bool folder_lock(struct folder *folder, bool create, const struct work *work, struct error *error)
{
	while (!lock_is_current(folder)) {
		unlock(folder);
		if (create && !directory_create(folder->path, S_IRWXU, error))
			return false;
		folder->lock_fd =
			open(folder->lock, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
		if (folder->lock_fd < 0 && (errno != ENOENT || !create))
			return error_set_errno(error, errno, "cannot open %s", folder->lock);
		if (folder->lock_fd >= 0 && !wait_for_lock(folder, work, error)) {
			unlock(folder);
			return false;
		}
	}
	return true;
}

/* A client that is killed inside file_replace leaves one of these. */
static void remove_temporary_files(const struct folder *folder)
{
	DIR *listing = opendir(folder->path);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (fnmatch("*.json.new-*", entry->d_name, 0) == 0)
			unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
}

bool folder_empty(const struct folder *folder, struct error *error)
{
	remove_temporary_files(folder);
	return tree_remove(folder->workspace, error) && tree_remove(folder->home, error) &&
	       tree_remove(folder->overlays, error);
}

bool folder_remove(const struct folder *folder, struct error *error)
{
	const char *in_order[] = {folder->gateway,    folder->log,      folder->run,
	                          folder->unfinished, folder->settings, folder->lock};
	if (!folder_empty(folder, error) || !tree_remove(folder->records, error))
		return false;
	for (size_t i = 0; i < COUNT_OF(in_order); i++)
		if (!tree_remove(in_order[i], error))
			return false;
	/* With the lock gone, another client may have begun a new sandbox here. Then it stays. */
	rmdir(folder->path);
	return true;
}

void folder_sweep(void)
{
	for (enum folder_kind kind = FOLDER_OF_SANDBOX; kind <= FOLDER_OF_SNAPSHOT; kind++) {
		struct strv names = {0};
		struct error ignored;
		folder_list(kind, &names, &ignored);
		for (size_t i = 0; i < names.count; i++) {
			struct folder folder;
			folder_init(&folder, kind, names.items[i]);
			/* Asked again under the lock, since its client may just have finished. */
			if (!folder_holds_sandbox(&folder) &&
			    folder_lock(&folder, false, NULL, &ignored) &&
			    !folder_holds_sandbox(&folder))
				folder_remove(&folder, &ignored);
			folder_finish(&folder);
		}
		strv_finish(&names);
	}
}

static bool sync_path(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool synced = (fd >= 0 && fsync(fd) == 0) ||
	              error_set_errno(error, errno, "cannot write %s", path);
	if (fd >= 0)
		close(fd);
	return synced;
}

bool folder_begin_copy(const struct folder *folder, struct error *error)
{
	if (mkdir(folder->unfinished, S_IRWXU) != 0 && errno != EEXIST)
		return error_set_errno(error, errno, "cannot create %s", folder->unfinished);
	return sync_path(folder->path, error) && folder_empty(folder, error);
}

/*
 * The settings say that the copy is whole, so its files reach the disk first, all in one call. That
 * reports any write that has failed since the lock was opened.
 */
static bool finish_copy(const struct folder *folder, struct span settings, struct error *error)
{
	if (syncfs(folder->lock_fd) != 0)
		return error_set_errno(error, errno, "cannot write %s", folder->path);
	return file_replace(folder->settings, settings, S_IRUSR | S_IWUSR, error) &&
	       tree_remove(folder->unfinished, error) && sync_path(folder->path, error);
}

json_t *folder_read_json(const char *path, int version, struct error *error)
{
	struct buffer text = {0};
	bool found = file_read(path, JSON_FILE_LIMIT, &text, error);
	json_t *object = found ? json_parse(buffer_span(&text)) : NULL;
	buffer_finish(&text);
	int64_t stored = json_get_integer(object, "version", 1, INT32_MAX, 0);
	if (stored > 0 && stored <= version)
		return object;
	json_decref(object);
	if (stored > version) {
		error_set(error, ERROR_UNSUPPORTED, "%s is from a newer dunemux", path);
		error_advise(error, "upgrade dunemux to use this sandbox");
	} else if (found) {
		error_set(error, ERROR_CORRUPT, "%s is damaged", path);
	}
	return NULL;
}

bool folder_write_settings(const struct folder *folder, json_t *object, struct error *error)
{
	struct buffer text = {0};
	json_append_and_release(&text, object);
	buffer_append_byte(&text, '\n');
	struct span contents = buffer_span(&text);
	bool written;
	if (contents.length > JSON_FILE_LIMIT)
		written = error_set(error, ERROR_LIMIT, "a sandbox's settings can take at most %s",
		                    format_size(JSON_FILE_LIMIT).text);
	else if (exists(folder->unfinished))
		written = finish_copy(folder, contents, error);
	else if (exists(folder->settings))
		written = file_replace(folder->settings, contents, S_IRUSR | S_IWUSR, error);
	else
		written =
			file_replace_unsynced(folder->settings, contents, S_IRUSR | S_IWUSR, error);
	buffer_finish(&text);
	folder_announce_change(folder);
	return written;
}

bool folder_sync_settings(const struct folder *folder, struct error *error)
{
	return sync_path(folder->settings, error);
}
