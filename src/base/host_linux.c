#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/host.h"

int host_pipe(int ends[2], int flags)
{
	return pipe2(ends, O_CLOEXEC | flags);
}

int host_socket(int family, int type)
{
	return socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

int host_accept(int listener)
{
	return accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
}

int host_open_folder(int parent, const char *path, int flags)
{
	return openat(parent, path, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
}

bool host_sync_file_system(int fd)
{
	return syncfs(fd) == 0;
}

/* The first way shares blocks, but fails between file systems. */
ssize_t host_copy_range(int from, int to, off_t offset, size_t length)
{
	ssize_t count = copy_file_range(from, &(off_t){offset}, to, &(off_t){offset}, length, 0);
	if (count >= 0 || lseek(to, offset, SEEK_SET) < 0)
		return count;
	return sendfile(to, from, &offset, length);
}

bool host_rename_exclusively(const char *path, const char *new_path)
{
	return renameat2(AT_FDCWD, path, AT_FDCWD, new_path, RENAME_NOREPLACE) == 0;
}

static char *path_of_descriptor(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

int host_reopen(int fd, int flags)
{
	char *path = path_of_descriptor(fd);
	int reopened = open(path, flags);
	free(path);
	return reopened;
}

char *host_shorten_path(const char *path, int *fd)
{
	*fd = open(path, O_PATH | O_CLOEXEC);
	return *fd < 0 ? NULL : path_of_descriptor(*fd);
}

void host_return_memory(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

void host_release_pages(void *memory, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)memory % page;
	if (size >= before + page)
		madvise((char *)memory + before, (size - before) / page * page, MADV_DONTNEED);
}
