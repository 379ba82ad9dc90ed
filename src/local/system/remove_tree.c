/*
 * There is no descent. Each folder in the top one is emptied by moving its own folders up beside
 * it, so that any depth takes two descriptors, no stack and no long path.
 */
#include "local/system/remove_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"

/* Functions here return an errno, or 0. This one is for a folder with something in it. */
typedef int (*folder_handler)(int parent, const char *name, int top);

/* ENOTEMPTY means a real folder, now open to us. A mount point is EBUSY. */
static int remove_entry(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return 0;
	/* For a folder, Linux says EISDIR and POSIX says EPERM. */
	if (errno != EISDIR && errno != EPERM)
		return errno;
	if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
		return 0;
	if (errno != ENOTEMPTY && errno != EEXIST)
		return errno == ENOTDIR ? EPERM : errno;
	return fchmodat(parent, name, S_IRWXU, 0) == 0 ? ENOTEMPTY : errno;
}

/* Removes a folder, handing `handle` each non-empty folder in it. `top` is -1 for the top. */
static int drain(int parent, const char *name, int top, folder_handler handle)
{
	int failure;
	while ((failure = remove_entry(parent, name)) == ENOTEMPTY) {
		int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		DIR *folder = fd < 0 ? NULL : fdopendir(fd);
		if (!folder)
			return errno;
		bool seen = false;
		failure = 0;
		for (const struct dirent *entry; !failure && (entry = readdir(folder));) {
			if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
				continue;
			seen = true;
			failure = remove_entry(fd, entry->d_name);
			if (failure == ENOTEMPTY)
				failure = handle(fd, entry->d_name, top < 0 ? fd : top);
		}
		closedir(folder);
		if (failure || !seen)
			return failure ? failure : ENOTEMPTY;
	}
	return failure;
}

static int move_up(int parent, const char *name, int top)
{
	char fresh[24];
	random_hex(fresh, sizeof(fresh));
	return renameat(parent, name, top, fresh) == 0 ? 0 : errno;
}

static int flatten(int parent, const char *name, int top)
{
	return drain(parent, name, top, move_up);
}

bool tree_remove(const char *path, struct error *error)
{
	int failure = drain(AT_FDCWD, path, -1, flatten);
	if (!failure)
		return true;
	error_set_errno(error, failure, "cannot delete all of %s", path);
	if (failure == EBUSY)
		error_advise(error, "something is mounted in it: unmount that first");
	return false;
}
