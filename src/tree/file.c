#include "tree/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/host.h"
#include "base/paths.h"

enum {
	MAX_LINKS = 40,
	READ_AT_ONCE = 64 * 1024,
};

int open_regular(const char *path, int flags, mode_t mode, struct stat *status)
{
	int fd = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, mode);
	if (fd < 0)
		return -1;
	int failure = fstat(fd, status) != 0     ? errno
	              : S_ISREG(status->st_mode) ? 0
	              : S_ISDIR(status->st_mode) ? EISDIR
	                                         : EINVAL;
	if (!failure)
		return fd;
	close(fd);
	errno = failure;
	return -1;
}

char *read_link_at(int folder, const char *name)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, name, target, sizeof(target));
	return length < 0 ? NULL : xstrndup(target, (size_t)length);
}

char *follow_links(const char *path)
{
	char *current = xstrdup(path);
	for (int links = 0; links < MAX_LINKS; links++) {
		char *target = read_link_at(AT_FDCWD, current);
		if (!target)
			return current;
		char *folder = path_dirname(current);
		free(current);
		current = path_join(folder, target);
		free(folder);
		free(target);
	}
	free(current);
	errno = ELOOP;
	return NULL;
}

bool read_range(int fd, uint64_t offset, size_t limit, struct buffer *out)
{
	for (size_t done = 0; done < limit;) {
		size_t wanted = MIN(limit - done, MAX(done, (size_t)READ_AT_ONCE));
		ssize_t count =
			pread(fd, buffer_reserve(out, wanted), wanted, (off_t)(offset + done));
		if (count == 0 || (count < 0 && errno != EINTR))
			return count == 0;
		buffer_commit(out, (size_t)MAX(count, 0));
		done += (size_t)MAX(count, 0);
	}
	return true;
}

bool checksum_range(int fd, uint64_t length, bool (*is_cancelled)(const void *context),
                    const void *context, char checksum[CHECKSUM_SIZE])
{
	struct digest *digest = digest_create();
	char bytes[READ_AT_ONCE];
	ssize_t count = 1;
	for (uint64_t done = 0;
	     !(is_cancelled && is_cancelled(context)) &&
	     (count = pread(fd, bytes, MIN(sizeof(bytes), length - done), (off_t)done)) > 0;
	     done += (uint64_t)count)
		digest_add(digest, (struct span){bytes, (size_t)count});
	if (count == 0)
		digest_read(digest, checksum);
	else if (count > 0)
		errno = ECANCELED;
	digest_destroy(digest);
	return count == 0;
}

bool clone_contents(int from, int to, off_t size, bool (*is_cancelled)(const void *context),
                    const void *context)
{
	enum {
		STEP_SIZE = 16 * 1024 * 1024,
		SEARCHED_FOR_HOLES_FROM = 64 * 1024,
	};
	bool may_have_holes = size >= SEARCHED_FOR_HOLES_FROM;
	off_t offset = 0, written = 0;
	while (offset < size && !is_cancelled(context)) {
		if (may_have_holes &&
		    ((offset = lseek(from, offset, SEEK_DATA)) < 0 || offset >= size))
			break;
		off_t hole = may_have_holes ? lseek(from, offset, SEEK_HOLE) : size;
		off_t end = hole > offset && hole < size ? hole : size;
		ssize_t count =
			host_copy_range(from, to, offset, (size_t)MIN(end - offset, STEP_SIZE));
		if (count < 0)
			return false;
		if (count == 0)
			break;
		written = offset += count;
	}
	return written == size || ftruncate(to, size) == 0;
}
