#include "tree/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/strv.h"
#include "tree/walk.h"

static bool unlink_below(struct root *root, const char *name, int flags, struct error *error)
{
	const char *last;
	int folder = root_parent(root, name, &last);
	return (folder >= 0 && unlinkat(folder, last, flags) == 0) || errno == ENOENT ||
	       error_set_errno(error, errno, "cannot delete %s", name);
}

bool remove_recursively(const char *path, bool (*is_cancelled)(const void *context),
                        const void *context, struct error *error)
{
	char *last = path_basename(path);
	bool named = name_is_contained(last);
	free(last);
	if (!named)
		return error_set(error, ERROR_USAGE,
		                 "\"%s\" does not end in the name of what to delete", path);
	struct stat status;
	if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		return unlink(path) == 0 || error_set_errno(error, errno, "cannot delete %s", path);

	struct root *root = root_open(path, false, error);
	struct walk *walk = root ? walk_open(path, true, error) : NULL;
	struct strv folders = {0};
	enum walk_result result = WALK_FAILED;
	bool going = walk != NULL;
	for (struct entry entry; going && (result = walk_next(walk, &entry, error)) == WALK_ENTRY;
	     entry_finish(&entry)) {
		if (is_cancelled && is_cancelled(context))
			going = error_set(error, ERROR_CANCELLED, "deleting %s was cancelled",
			                  path);
		else if (entry.type == ENTRY_DIRECTORY || entry.type == ENTRY_MISSING)
			strv_push(&folders, entry.name);
		else
			going = unlink_below(root, entry.name, 0, error);
	}
	going = result == WALK_OVER;
	for (size_t i = folders.count; going && i-- > 0;)
		going = unlink_below(root, folders.items[i], AT_REMOVEDIR, error);
	strv_finish(&folders);
	walk_close(walk);
	root_close(root);
	return going &&
	       (rmdir(path) == 0 || error_set_errno(error, errno, "cannot delete %s", path));
}
