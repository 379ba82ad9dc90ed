#include "tree/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/strv.h"

struct removal {
	char *path;
	struct root *root;
	struct walk *walk; /* NULL once only folders are left */
	struct strv folders;
	size_t folders_removed;
};

struct removal *removal_create(const char *path)
{
	struct removal *removal = xcalloc(1, sizeof(*removal));
	removal->path = xstrdup(path);
	return removal;
}

void removal_destroy(struct removal *removal)
{
	walk_close(removal->walk);
	root_close(removal->root);
	strv_finish(&removal->folders);
	free(removal->path);
	free(removal);
}

static enum walk_result fail(const char *name, struct error *error)
{
	error_set_errno(error, errno, "cannot delete %s", name);
	return WALK_FAILED;
}

static enum walk_result begin(struct removal *removal, struct error *error)
{
	char *last = path_basename(removal->path);
	bool named = name_is_contained(last);
	free(last);
	if (!named) {
		error_set(error, ERROR_USAGE, "\"%s\" does not end in the name of what to delete",
		          removal->path);
		return WALK_FAILED;
	}
	if (unlink(removal->path) == 0)
		return WALK_OVER;
	/* For a folder, Linux says EISDIR and POSIX says EPERM. */
	int number = errno;
	struct stat status;
	if (lstat(removal->path, &status) != 0 || !S_ISDIR(status.st_mode) ||
	    (number != EISDIR && number != EPERM)) {
		errno = number;
		return fail(removal->path, error);
	}
	removal->root = root_open(removal->path, false, error);
	removal->walk = removal->root ? walk_open(removal->path, true, error) : NULL;
	return removal->walk ? WALK_ENTRY : WALK_FAILED;
}

static enum walk_result unlink_below(struct removal *removal, const char *name, int flags,
                                     struct error *error)
{
	const char *last;
	int folder = root_parent(removal->root, name, &last);
	bool gone = (folder >= 0 && unlinkat(folder, last, flags) == 0) || errno == ENOENT;
	return gone ? WALK_ENTRY : fail(name, error);
}

static enum walk_result remove_next_file(struct removal *removal, struct error *error)
{
	struct entry entry;
	enum walk_result result = walk_next(removal->walk, &entry, error);
	if (result == WALK_OVER) {
		walk_close(removal->walk);
		removal->walk = NULL;
		return WALK_ENTRY;
	}
	if (result == WALK_FAILED)
		return result;
	if (entry.type == ENTRY_DIRECTORY || entry.type == ENTRY_MISSING)
		strv_push(&removal->folders, entry.name);
	else
		result = unlink_below(removal, entry.name, 0, error);
	entry_finish(&entry);
	return result;
}

enum walk_result removal_step(struct removal *removal, struct error *error)
{
	if (!removal->root)
		return begin(removal, error);
	if (removal->walk)
		return remove_next_file(removal, error);
	const struct strv *folders = &removal->folders;
	if (removal->folders_removed < folders->count)
		return unlink_below(removal,
		                    folders->items[folders->count - ++removal->folders_removed],
		                    AT_REMOVEDIR, error);
	return rmdir(removal->path) == 0 ? WALK_OVER : fail(removal->path, error);
}
