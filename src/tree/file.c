#include "tree/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"

enum {
	MAX_LINKS = 40,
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
