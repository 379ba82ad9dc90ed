#include "tree/part.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"

enum {
	ABANDONED_AFTER_SECONDS = 24 * 60 * 60,
	/* Every large file sweeps its folder, which must stay cheap beside copying it. */
	SWEPT_AT_MOST = 10000,
};

static int close_and_fail(int fd, int number)
{
	close(fd);
	errno = number;
	return -1;
}

int part_open(int folder, const char *name, int flags, uint64_t *size)
{
	for (;;) {
		int fd = openat(folder, name,
		                flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
		                S_IRUSR | S_IWUSR);
		if (fd < 0)
			return -1;
		/* Any other failure is a file system without locks, which can still be copied to.
		 */
		if (flock(fd, flags & O_NONBLOCK ? LOCK_EX | LOCK_NB : LOCK_EX) != 0 &&
		    errno == EWOULDBLOCK)
			return close_and_fail(fd, errno);
		struct stat opened, named;
		if (fstat(fd, &opened) != 0 || !S_ISREG(opened.st_mode))
			return close_and_fail(fd, EINVAL);
		*size = (uint64_t)opened.st_size;
		if (fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
		    named.st_ino == opened.st_ino)
			return fd;
		/* The lock's last holder renamed it, so this is somebody's finished file. */
		close(fd);
	}
}

static bool is_zeros(struct span bytes)
{
	static const char zeros[HOLE_SIZE];
	return memcmp(bytes.data, zeros, bytes.length) == 0;
}

size_t hole_run(uint64_t offset, struct span bytes, bool *is_hole)
{
	size_t length = HOLE_SIZE - offset % HOLE_SIZE;
	*is_hole = is_zeros(span_first(bytes, length));
	while (length < bytes.length &&
	       is_zeros(span_first(span_after(bytes, length), HOLE_SIZE)) == *is_hole)
		length += HOLE_SIZE;
	return span_first(bytes, length).length;
}

bool part_append(int fd, uint64_t offset, struct span bytes)
{
	bool is_hole = false;
	while (bytes.length > 0) {
		struct span run = span_first(bytes, hole_run(offset, bytes, &is_hole));
		if (!is_hole && (lseek(fd, (off_t)offset, SEEK_SET) < 0 || !write_all(fd, run)))
			return false;
		offset += run.length;
		bytes = span_after(bytes, run.length);
	}
	return !is_hole || ftruncate(fd, (off_t)offset) == 0;
}

static int open_for_listing(int folder)
{
	return openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* EINVAL is a file system that has nothing to sync. */
static bool sync_file(int fd)
{
	return fsync(fd) == 0 || errno == EINVAL;
}

bool part_commit(int folder, int fd, const char *name, const char *new_name, bool durable)
{
	/* Network file systems report a full disk only when a descriptor is synced or closed. */
	if (!(durable ? sync_file(fd) : close(dup(fd)) == 0) ||
	    renameat(folder, name, folder, new_name) != 0)
		return false;
	int readable = durable ? open_for_listing(folder) : -1;
	if (readable < 0)
		return true;
	return (sync_file(readable) ? close(readable) : close_and_fail(readable, errno)) == 0;
}

static DIR *list(int folder)
{
	int fd = open_for_listing(folder);
	return fd < 0 ? NULL : fdopendir(fd);
}

void part_take_over(int folder, const char *name, size_t length)
{
	DIR *entries = list(folder);
	if (!entries)
		return;
	int fd = -1;
	uint64_t size;
	for (const struct dirent *entry; fd < 0 && (entry = readdir(entries));) {
		if (strncmp(entry->d_name, name, length) == 0 &&
		    (fd = part_open(folder, entry->d_name, 0, &size)) >= 0) {
			renameat(folder, entry->d_name, folder, name);
			close(fd);
		}
	}
	closedir(entries);
}

static void remove_if_abandoned(int folder, const char *name)
{
	struct stat status;
	uint64_t size;
	if (!span_starts_with(span_of(name), TEMPORARY_PREFIX) ||
	    fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
	    status.st_mtime >= time(NULL) - ABANDONED_AFTER_SECONDS)
		return;
	int fd = part_open(folder, name, O_NONBLOCK, &size);
	if (fd >= 0) {
		unlinkat(folder, name, 0);
		close(fd);
	}
}

void part_sweep(int folder)
{
	DIR *entries = list(folder);
	if (!entries)
		return;
	const struct dirent *entry;
	for (int count = 0; count < SWEPT_AT_MOST && (entry = readdir(entries)); count++)
		remove_if_abandoned(folder, entry->d_name);
	closedir(entries);
}
