#include "tree/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/strv.h"
#include "proto/bucket.h"
#include "tree/name.h"

enum {
	MOUNT_TABLE_LIMIT = 1024 * 1024
};

struct walk {
	struct root *root;
	bool nested;
	bool limited; /* to the folders that were pending at the start */
	DIR *folder;  /* only one is open, however deep the tree is */
	const char *folder_name;
	struct strv pending;
	size_t next_pending;
	const uint64_t *digests; /* of the pending folders; or NULL */
	struct strv buckets;     /* the folders below the top at which one is mounted */
};

/* Only a sandbox has any, and that is always Linux. */
static void find_buckets(const char *path, struct strv *names)
{
#ifdef __linux__
	struct buffer table = {0};
	file_read("/proc/self/mounts", MOUNT_TABLE_LIMIT, &table, &(struct error){0});
	for (const char *line = buffer_text(&table);
	     (line = strstr(line, "\n" BUCKET_DEVICE " "));) {
		line += strlen("\n" BUCKET_DEVICE " ");
		char *top = realpath(path, NULL), *place = xstrndup(line, strcspn(line, " "));
		const char *rest = top ? path_within(place, top) : NULL;
		if (rest && rest[0])
			strv_push(names, rest + 1);
		free(place);
		free(top);
	}
	buffer_finish(&table);
#endif
}

static bool enter(struct walk *walk, const char *name)
{
	errno = ENOENT;
	for (size_t i = 0; i < walk->buckets.count; i++)
		if (path_within(name, walk->buckets.items[i]))
			return false;
	const char *last;
	int parent = root_parent(walk->root, name, &last);
	int fd = parent < 0 ? -1
	                    : openat(parent, last, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	walk->folder = fd < 0 ? NULL : fdopendir(fd);
	walk->folder_name = name;
	return walk->folder != NULL;
}

struct walk *walk_open(const char *path, bool nested, struct error *error)
{
	struct root *root = root_open(path, false, error);
	if (!root)
		return NULL;
	struct walk *walk = xcalloc(1, sizeof(*walk));
	walk->root = root;
	walk->nested = nested;
	if (nested)
		find_buckets(path, &walk->buckets);
	if (enter(walk, "."))
		return walk;
	int number = errno;
	error_set_errno(error, number, "cannot list %s", path);
	walk_close(walk);
	errno = number;
	return NULL;
}

void walk_limit(struct walk *walk, const char *const *folders)
{
	closedir(walk->folder);
	walk->folder = NULL;
	walk->limited = true;
	strv_extend(&walk->pending, folders);
}

void walk_skip_unchanged(struct walk *walk, const uint64_t *digests)
{
	walk->digests = digests;
}

void walk_close(struct walk *walk)
{
	if (!walk)
		return;
	if (walk->folder)
		closedir(walk->folder);
	root_close(walk->root);
	strv_finish(&walk->pending);
	strv_finish(&walk->buckets);
	free(walk);
}

/* To free. */
static char *name_within(const struct walk *walk, const char *last)
{
	return strcmp(walk->folder_name, ".") == 0 ? xstrdup(last)
	                                           : path_join(walk->folder_name, last);
}

/* Returns false if it has gone since it was listed. */
static bool describe(struct walk *walk, const char *last, struct entry *entry)
{
	int folder = dirfd(walk->folder);
	char *name = name_within(walk, last);
	bool described = entry_read_at(folder, last, name, entry);
	if (!described && errno != ENOENT) {
		*entry = (struct entry){.name = name, .type = ENTRY_MISSING};
		return true;
	}
	if (described && walk->nested && entry->type == ENTRY_DIRECTORY) {
		if (faccessat(folder, last, R_OK | X_OK, 0) != 0)
			entry->type = ENTRY_MISSING;
		else if (!walk->limited)
			strv_push(&walk->pending, name);
	}
	free(name);
	return described;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
	for (; text && *text; text++)
		hash = mix(hash, (unsigned char)*text);
	return mix(hash, 0);
}

uint64_t folder_digest_add(uint64_t digest, const struct entry *entry)
{
	bool is_file = entry->type == ENTRY_FILE;
	if (digest == 0 || entry->type == ENTRY_MISSING || (is_file && entry->stamp == 0))
		return 0;
	uint64_t hash = mix_text(mix_text(entry->type, name_last_part(entry->name)), entry->target);
	if (is_file)
		hash = mix(mix(mix(hash, entry->size), entry->mode), entry->stamp);
	/* Odd, and so never 0; and exact in any reader of JSON. */
	return (digest + (hash << 1)) % (UINT64_C(1) << 53);
}

/* Reads the open folder to its end, or else leaves it at its start. */
static bool has_digest(struct walk *walk, uint64_t wanted)
{
	uint64_t digest = EMPTY_FOLDER_DIGEST;
	struct entry entry;
	for (const struct dirent *found; digest && (found = readdir(walk->folder));) {
		if (name_is_contained(found->d_name) && describe(walk, found->d_name, &entry)) {
			digest = folder_digest_add(digest, &entry);
			entry_finish(&entry);
		}
	}
	if (digest != wanted)
		rewinddir(walk->folder);
	return digest == wanted;
}

enum walk_result walk_next(struct walk *walk, struct entry *entry, struct error *error)
{
	for (;;) {
		if (!walk->folder) {
			if (walk->next_pending == walk->pending.count)
				return WALK_OVER;
			uint64_t digest = walk->digests ? walk->digests[walk->next_pending] : 0;
			bool entered = enter(walk, walk->pending.items[walk->next_pending++]);
			if (entered && digest && has_digest(walk, digest)) {
				*entry = (struct entry){name_within(walk, "*"), ENTRY_UNCHANGED};
				return WALK_ENTRY;
			}
			if (entered || errno == ENOENT ||
			    (walk->limited &&
			     (errno == ENOTDIR || errno == ELOOP || errno == EACCES)))
				continue;
			break;
		}
		errno = 0;
		const struct dirent *found = readdir(walk->folder);
		if (!found && errno != 0)
			break;
		if (!found) {
			closedir(walk->folder);
			walk->folder = NULL;
		} else if (name_is_contained(found->d_name) &&
		           describe(walk, found->d_name, entry)) {
			return WALK_ENTRY;
		}
	}
	error_set_errno(error, errno, "cannot list %s", walk->folder_name);
	return WALK_FAILED;
}
