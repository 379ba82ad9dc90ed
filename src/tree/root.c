#include "tree/root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/host.h"
#include "tree/part.h"

struct root {
	int fd;
	/* Names come folder by folder, so the last parent is kept open. */
	char *parent_name;
	int parent_fd;
};

struct root *root_open(const char *path, bool create, struct error *error)
{
	if (create && mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST) {
		error_set_errno(error, errno, "cannot create %s", path);
		return NULL;
	}
	int fd = host_open_folder(AT_FDCWD, path, 0);
	if (fd < 0) {
		int number = errno;
		error_set_errno(error, number, "cannot open %s", path);
		errno = number;
		return NULL;
	}
	struct root *root = xmalloc(sizeof(*root));
	*root = (struct root){.fd = fd, .parent_fd = -1};
	return root;
}

static void forget_parent(struct root *root)
{
	if (root->parent_fd >= 0)
		close(root->parent_fd);
	root->parent_fd = -1;
	xstrset(&root->parent_name, NULL);
}

void root_close(struct root *root)
{
	if (!root)
		return;
	forget_parent(root);
	close(root->fd);
	free(root);
}

static int descend(int from, struct span path)
{
	char *parts = xstrndup(path.data, path.length), *rest = parts;
	int fd = from;
	for (const char *part; fd >= 0 && (part = strsep(&rest, "/"));) {
		int next = host_open_folder(fd, part, O_NOFOLLOW);
		if (fd != from)
			close(fd);
		fd = next;
	}
	free(parts);
	return fd;
}

int root_parent(struct root *root, const char *name, const char **last)
{
	const char *slash = strrchr(name, '/');
	*last = slash ? slash + 1 : name;
	if (!name_is_contained(name) && strcmp(name, ".") != 0) {
		errno = EINVAL;
		return -1;
	}
	if (!slash)
		return root->fd;

	struct span parent = {name, (size_t)(slash - name)};
	if (!root->parent_name || !span_equals(parent, root->parent_name)) {
		forget_parent(root);
		root->parent_fd = descend(root->fd, parent);
		if (root->parent_fd >= 0)
			root->parent_name = xstrndup(parent.data, parent.length);
	}
	return root->parent_fd;
}

int root_open_file(struct root *root, const char *name, struct entry *entry)
{
	const char *last;
	int folder = root_parent(root, name, &last);
	int fd = folder < 0 ? -1
	                    : openat(folder, last,
	                             O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	struct stat status;
	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
		close(fd);
		errno = EINVAL;
		return -1;
	}
	entry_from_status(entry, name, &status);
	return fd;
}

bool entry_read_at(int folder, const char *last, const char *name, struct entry *entry)
{
	struct stat status;
	if (fstatat(folder, last, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return false;
	char target[PATH_MAX];
	ssize_t length =
		S_ISLNK(status.st_mode) ? readlinkat(folder, last, target, sizeof(target)) : 0;
	if (length < 0)
		return false;
	entry_from_status(entry, name, &status);
	entry_set_stamp(entry, status.st_ino, status.st_ctim, time(NULL));
	if (entry->type == ENTRY_LINK) {
		entry->target = xstrndup(target, (size_t)length);
		if (fstatat(folder, last, &status, 0) == 0)
			entry->target_type = entry_type_of(status.st_mode);
	}
	return true;
}

/* A file system with no modes or times of its own, such as FAT, still takes the bytes. */
static bool is_applied(int result)
{
	return result == 0 || errno == EPERM || errno == ENOTSUP;
}

bool entry_apply(const struct entry *entry, int fd)
{
	const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry_time(entry->modified_ms)};
	return is_applied(futimens(fd, times)) &&
	       is_applied(fchmod(fd, entry->mode & COPIED_MODE_BITS));
}

bool rename_to_free_path(const char *path, const char *new_path)
{
	if (host_rename_exclusively(path, new_path))
		return true;
	struct stat status;
	if (errno != EINVAL && errno != ENOSYS)
		return false;
	if (lstat(new_path, &status) != 0)
		return rename(path, new_path) == 0;
	errno = EEXIST;
	return false;
}

static bool close_after(int fd, bool succeeded)
{
	int number = errno;
	bool closed = close(fd) == 0;
	if (!succeeded)
		errno = number;
	return succeeded && closed;
}

static bool put_directory(int folder, const char *last, const struct entry *entry)
{
	if (mkdirat(folder, last, S_IRWXU) != 0 && errno != EEXIST)
		return false;
	int fd = openat(folder, last, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd >= 0 && close_after(fd, entry_apply(entry, fd));
}

enum {
	PART_NAME_SIZE = sizeof(TEMPORARY_PREFIX) + 16
};

static void name_at_random(char part[PART_NAME_SIZE])
{
	random_hex(part + strlen(TEMPORARY_PREFIX), PART_NAME_SIZE - strlen(TEMPORARY_PREFIX));
}

static bool remove_and_fail(int folder, const char *part)
{
	int number = errno;
	unlinkat(folder, part, 0);
	errno = number;
	return false;
}

static bool put_link(int folder, const char *last, const struct entry *entry)
{
	const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry_time(entry->modified_ms)};
	char part[PART_NAME_SIZE] = TEMPORARY_PREFIX;
	name_at_random(part);
	return (symlinkat(entry->target ? entry->target : "", folder, part) == 0 &&
	        is_applied(utimensat(folder, part, times, AT_SYMLINK_NOFOLLOW)) &&
	        renameat(folder, part, folder, last) == 0) ||
	       remove_and_fail(folder, part);
}

static bool put_file(int folder, const char *last, const struct entry *entry, struct span contents)
{
	/* The same each time, so that the next copy clears away what a killed one has left. */
	char checksum[CHECKSUM_SIZE], part[PART_NAME_SIZE];
	digest_of(span_of(last), checksum);
	snprintf(part, sizeof(part), TEMPORARY_PREFIX "%.16s", checksum);
	uint64_t size;
	int fd = part_open(folder, part, O_CREAT | O_NONBLOCK, &size);
	if (fd >= 0 && size > 0) {
		unlinkat(folder, part, 0);
		close(fd);
		fd = -1;
	}
	if (fd < 0) {
		name_at_random(part);
		fd = part_open(folder, part, O_CREAT | O_EXCL, &size);
	}
	return fd >= 0 && close_after(fd, (part_append(fd, 0, contents) && entry_apply(entry, fd) &&
	                                   part_commit(folder, fd, part, last, false)) ||
	                                          remove_and_fail(folder, part));
}

bool root_put(struct root *root, const struct entry *entry, struct span contents,
              struct error *error)
{
	if (entry->type == ENTRY_MISSING || entry->type == ENTRY_OTHER)
		return error_set(error, ERROR_UNSUPPORTED, "%s is no file, folder or link",
		                 entry->name);
	const char *last;
	int folder = root_parent(root, entry->name, &last);
	if (folder >= 0 && (entry->type == ENTRY_DIRECTORY ? put_directory(folder, last, entry)
	                    : entry->type == ENTRY_LINK    ? put_link(folder, last, entry)
	                                                : put_file(folder, last, entry, contents)))
		return true;
	int number = errno;
	error_set_errno(error, number, "cannot write %s", entry->name);
	errno = number;
	return false;
}

bool folder_sync(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && errno == EACCES) {
		sync();
		return true;
	}
	return (fd >= 0 && close_after(fd, host_sync_file_system(fd))) ||
	       error_set_errno(error, errno, "cannot write %s to the disk", path);
}
