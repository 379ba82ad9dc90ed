#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/host.h"

/* glibc lacks it, and folders must then be readable. */
#ifndef O_SEARCH
#define O_SEARCH O_RDONLY
#endif

static int with_flags(int fd, int flags)
{
	if (fd >= 0) {
		fcntl(fd, F_SETFD, FD_CLOEXEC);
		fcntl(fd, F_SETFL, flags);
	}
	return fd;
}

int host_pipe(int ends[2], int flags)
{
	if (pipe(ends) != 0)
		return -1;
	with_flags(ends[0], flags);
	with_flags(ends[1], flags);
	return 0;
}

int host_socket(int family, int type)
{
	return with_flags(socket(family, type, 0), O_NONBLOCK);
}

int host_accept(int listener)
{
	return with_flags(accept(listener, NULL, NULL), O_NONBLOCK);
}

int host_open_folder(int parent, const char *path, int flags)
{
	return openat(parent, path, O_SEARCH | O_DIRECTORY | O_CLOEXEC | flags);
}

bool host_sync_file_system(int fd)
{
	sync();
	return true;
}

ssize_t host_copy_range(int from, int to, off_t offset, size_t length)
{
	char bytes[64 * 1024];
	ssize_t count = pread(from, bytes, length < sizeof(bytes) ? length : sizeof(bytes), offset);
	return count > 0 ? pwrite(to, bytes, (size_t)count, offset) : count;
}

bool host_rename_exclusively(const char *path, const char *new_path)
{
	errno = ENOSYS;
	return false;
}

int host_reopen(int fd, int flags)
{
	char path[256];
	errno = ttyname_r(fd, path, sizeof(path));
	return errno == 0 ? open(path, flags) : -1;
}

char *host_shorten_path(const char *path, int *fd)
{
	*fd = -1;
	errno = ENAMETOOLONG;
	return NULL;
}

void host_return_memory(void)
{
}

void host_release_pages(void *memory, size_t size)
{
}
