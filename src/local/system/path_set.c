#include "local/system/path_set.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"

enum {
	LINK_LIMIT = 40
};

const char *path_set_above(const struct strv *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++)
		if (path_within(path, paths->items[i]))
			return paths->items[i];
	return NULL;
}

const char *path_set_beneath(const struct strv *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++)
		if (path_within(paths->items[i], path))
			return paths->items[i];
	return NULL;
}

static int compare(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static void sort(struct strv *paths, bool keeps_inner)
{
	struct strv kept = {0};
	if (paths->count > 0)
		qsort(paths->items, paths->count, sizeof(*paths->items), compare);
	for (size_t i = 0; i < paths->count; i++)
		if (keeps_inner ? !strv_contains(&kept, paths->items[i])
		                : !path_set_above(&kept, paths->items[i]))
			strv_push(&kept, paths->items[i]);
	strv_finish(paths);
	*paths = kept;
}

void path_set_sort(struct strv *paths)
{
	sort(paths, true);
}

void path_set_reduce(struct strv *paths)
{
	sort(paths, false);
}

char *path_resolve_partly(const char *path)
{
	char *real = realpath(path, NULL);
	if (real || !strchr(path, '/'))
		return real ? real : xstrdup(path);
	char *parent = path_dirname(path), *name = path_basename(path);
	char *start = path_resolve_partly(parent);
	real = path_join(start, name);
	free(start);
	free(name);
	free(parent);
	return real;
}

/* `*reached` is a real path, and is moved along `path`. */
static bool follow(char **reached, const char *path, const struct strv *untrusted, int *links_left)
{
	char *copy = xstrdup(path), *rest = NULL;
	bool found = true;
	if (path[0] == '/')
		xstrset(reached, "/");
	for (const char *part = strtok_r(copy, "/", &rest); found && part;
	     part = strtok_r(NULL, "/", &rest)) {
		char *joined = path_join(*reached, part), *next = path_absolute(joined);
		char target[PATH_MAX] = "";
		if (readlink(next, target, sizeof(target) - 1) > 0) {
			found = !path_set_above(untrusted, next) && --*links_left > 0 &&
			        follow(reached, target, untrusted, links_left);
		} else {
			found = access(next, F_OK) == 0;
			xstrset(reached, next);
		}
		free(next);
		free(joined);
	}
	free(copy);
	return found;
}

char *path_resolve_trusted(const char *path, const struct strv *untrusted)
{
	char *reached = xstrdup("/");
	int links_left = LINK_LIMIT;
	if (!follow(&reached, path, untrusted, &links_left))
		xstrset(&reached, NULL);
	return reached;
}

void path_list_entries(const char *folder, bool folders_only, size_t limit, struct strv *paths)
{
	int fd = paths->count < limit
	                 ? open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
	                 : -1;
	DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
	if (!listing)
		return;
	for (const struct dirent *entry; paths->count < limit && (entry = readdir(listing));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
		    (!folders_only || entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN))
			strv_pushf(paths, "%s/%s", folder, entry->d_name);
	closedir(listing);
}
