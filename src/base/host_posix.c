#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/host.h"

/* glibc lacks it, and folders must then be readable. */
#ifndef O_SEARCH
#define O_SEARCH O_RDONLY
#endif

int host_open_folder(int parent, const char *path, int flags)
{
	return openat(parent, path, O_SEARCH | O_DIRECTORY | O_CLOEXEC | flags);
}

bool host_sync_file_system(int fd)
{
	sync();
	return true;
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
