#include "loop/descriptor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"

static void close_descriptor(void *context)
{
	close(*(int *)context);
}

int descriptor_own(struct scope *scope, int fd)
{
	if (fd < 0)
		return -1;
	int *kept = scope_alloc(scope, sizeof(*kept));
	*kept = fd;
	scope_on_destroy(scope, close_descriptor, kept);
	return fd;
}

static bool can_reopen(int fd, int access_mode)
{
	/* Opening a PTY's master again would make a new PTY. */
	if (isatty(fd))
		return ptsname(fd) == NULL;
	/* A new reader of a named pipe is not told that the writers had left before it came. */
	struct stat status;
	return access_mode == O_WRONLY && fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

int descriptor_reopen(struct scope *scope, int fd, int access_mode)
{
	if (!can_reopen(fd, access_mode))
		return -1;
	return descriptor_own(scope,
	                      host_reopen(fd, access_mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

int descriptor_duplicate(struct scope *scope, int fd)
{
	return descriptor_own(scope, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}
