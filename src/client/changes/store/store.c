#include "client/changes/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/paths.h"
#include "store/state_file.h"
#include "tree/removal.h"
#include "tree/walk.h"

enum {
	RECORD_VERSION = 1,
	LOCK_RETRY_MS = 10,
};

void store_init(struct store *store, const struct sandbox_ref *sandbox, struct copy_thread *thread)
{
	/* An endpoint may be named by its URL, which is long and may hold a secret. */
	char endpoint[CHECKSUM_SIZE];
	digest_of(span_of(sandbox->endpoint), endpoint);
	struct buffer name = {0};
	buffer_append_text(&name, "copies/");
	percent_encode(&name, span_of(sandbox->name), "");
	buffer_printf(&name, "@%.16s", endpoint);
	char *state = path_user_directory(USER_STATE), *path = path_join(state, buffer_text(&name));
	buffer_append_text(&name, "/record.json");
	*store = (struct store){
		buffer_take(&name), path, {thread, path_join(path, "git")}, -1, json_object()};
	free(state);
}

void store_finish(struct store *store)
{
	if (store->lock >= 0)
		close(store->lock);
	json_decref(store->record);
	free((char *)store->git.directory);
	free(store->path);
	free(store->name);
}

static struct state_file record_file(const struct store *store)
{
	return (struct state_file){store->name, RECORD_VERSION, .unlocked = true};
}

bool store_read(struct store *store, struct error *error)
{
	struct state_file file = record_file(store);
	json_t *record = state_file_read(&file, error);
	if (!record)
		return false;
	json_decref(store->record);
	store->record = record;
	return json_object_size(record) == 0 || json_get_string(record, "folder") ||
	       state_file_damaged(&file, "it names no folder", error);
}

bool store_lock(struct store *store, struct error *error)
{
	if (!path_check_home(error) || !directory_create(store->path, S_IRWXU, error))
		return false;
	char *path = path_join(store->path, "lock");
	store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
	free(path);
	while (store->lock < 0 || flock(store->lock, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK)
			return error_set_errno(error, errno, "cannot lock %s", store->path);
		if (!copy_thread_sleep(store->git.thread, LOCK_RETRY_MS, error))
			return false;
	}
	return store_read(store, error);
}

bool store_save(const struct store *store, struct error *error)
{
	struct state_file file = record_file(store);
	return state_file_save(&file, store->record, error);
}

bool store_remove(struct store *store, struct error *error)
{
	/* Removing a sandbox ends its sessions, and so the monitor may be taking a checkpoint. */
	char *lock_path = path_join(store->path, "lock");
	int lock = store->lock < 0 ? open(lock_path, O_RDWR | O_CLOEXEC) : -1;
	free(lock_path);
	if (lock >= 0)
		flock(lock, LOCK_EX);
	/* The record goes first: what is left without it is no store. */
	char *record = path_join(store->path, "record.json");
	unlink(record);
	free(record);
	json_object_clear(store->record);
	bool removed = remove_recursively(store->path, NULL, NULL, error) ||
	               error->kind == ERROR_NOT_FOUND;
	if (lock >= 0)
		close(lock);
	return removed;
}

struct object_id record_id(const json_t *object, const char *key)
{
	return object_id_at(json_get_string(object, key));
}

void record_set_id(json_t *object, const char *key, const struct object_id *id)
{
	json_object_set_new(object, key, json_string(id->hex));
}

char *record_path(const json_t *object, const char *key)
{
	return json_path_value(json_object_get(object, key));
}

bool record_has_path(const json_t *object, const char *key, const char *path)
{
	const json_t *set = json_object_get(object, key);
	json_t *encoded = set ? json_path(path) : NULL;
	bool has = json_object_get(set, json_string_value(encoded));
	json_decref(encoded);
	return has;
}

void record_add_path(json_t *object, const char *key, const char *path)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_object());
	json_t *encoded = json_path(path);
	json_object_set_new(json_object_get(object, key), json_string_value(encoded), json_true());
	json_decref(encoded);
}

bool store_create_repository(const struct store *store, const char *format, struct error *error)
{
	return git_run(&store->git,
	               GIT_ARGUMENTS("init", "--quiet", "--bare", "--template=", "--object-format",
	                             format),
	               span_of(""), NULL, error);
}

/* Adds the paths, without ".idx", of the packs in a git folder. */
static void list_packs(const char *git_folder, struct strv *packs)
{
	char *folder = path_join(git_folder, "objects/pack");
	struct error ignored;
	struct walk *walk = walk_open(folder, false, &ignored);
	for (struct entry entry; walk && walk_next(walk, &entry, &ignored) == WALK_ENTRY;
	     entry_finish(&entry)) {
		const char *dot = strrchr(entry.name, '.');
		if (dot && strcmp(dot, ".idx") == 0 &&
		    span_starts_with(span_of(entry.name), "pack-"))
			strv_pushf(packs, "%s/%.*s", folder, (int)(dot - entry.name), entry.name);
	}
	walk_close(walk);
	free(folder);
}

static bool link_part(const struct store *store, const char *pack, const char *suffix)
{
	char *from = xasprintf("%s%s", pack, suffix),
	     *to = xasprintf("%s/objects/pack%s", store->git.directory, strrchr(from, '/'));
	bool linked = link(from, to) == 0;
	free(from);
	free(to);
	return linked;
}

void store_share_packs(const struct store *store, const char *git_folder)
{
	struct strv packs = {0};
	list_packs(git_folder, &packs);
	for (size_t i = 0; i < packs.count; i++) {
		if (link_part(store, packs.items[i], ".pack"))
			link_part(store, packs.items[i], ".idx");
	}
	strv_finish(&packs);
}

void store_keep_packs(const struct store *store)
{
	struct strv packs = {0};
	list_packs(store->git.directory, &packs);
	for (size_t i = 0; i < packs.count; i++) {
		char *mark = xasprintf("%s.keep", packs.items[i]);
		file_replace_unsynced(mark, span_of(""), S_IRUSR, &(struct error){0});
		free(mark);
	}
	strv_finish(&packs);
}

struct pack_usage store_measure(const struct store *store)
{
	struct pack_usage usage = {0};
	struct strv packs = {0};
	list_packs(store->git.directory, &packs);
	for (size_t i = 0; i < packs.count; i++) {
		char *mark = xasprintf("%s.keep", packs.items[i]),
		     *pack = xasprintf("%s.pack", packs.items[i]);
		struct stat status;
		if (access(mark, F_OK) != 0 && stat(pack, &status) == 0) {
			usage.count++;
			usage.bytes += (uint64_t)status.st_size;
		}
		free(mark);
		free(pack);
	}
	strv_finish(&packs);
	return usage;
}

static void add_ref(struct buffer *refs, struct object_id tree)
{
	if (tree.hex[0])
		buffer_printf(refs, "%s refs/kept/%zu\n", tree.hex, refs->length);
}

static void add_refs(struct buffer *refs, const json_t *object)
{
	static const char *const keys[] = {"base", "files", "copied", "from", "to"};
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		add_ref(refs, record_id(object, keys[i]));
}

bool store_compact(const struct store *store, const struct object_id *in_use, size_t count,
                   struct error *error)
{
	struct buffer refs = {0};
	for (size_t i = 0; i < count; i++)
		add_ref(&refs, in_use[i]);
	add_refs(&refs, store->record);
	add_refs(&refs, json_object_get(store->record, "unfinishedMerge"));
	const json_t *checkpoints = json_object_get(store->record, "checkpoints");
	for (size_t i = 0; i < json_array_size(checkpoints); i++)
		add_refs(&refs, json_array_get(checkpoints, i));
	char *path = path_join(store->git.directory, "packed-refs");
	bool compacted =
		file_replace(path, buffer_span(&refs), S_IRUSR | S_IWUSR, error) &&
		git_run(&store->git,
	                GIT_ARGUMENTS("repack", "-adqn", "--threads=1", "--window-memory=64m"),
	                span_of(""), NULL, error) &&
		git_run(&store->git, GIT_ARGUMENTS("prune"), span_of(""), NULL, error);
	free(path);
	buffer_finish(&refs);
	return compacted;
}
