#include "net/stream_private.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_descriptor(void *context)
{
	close(*(int *)context);
}

static int own(struct scope *scope, int fd)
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
	unsigned number;
	if (isatty(fd))
		return ioctl(fd, TIOCGPTN, &number) != 0;
	/* A new reader of a named pipe is not told that the writers had left before it came. */
	struct stat status;
	return access_mode == O_WRONLY && fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

int stream_reopen(struct scope *scope, int fd, int access_mode)
{
	if (!can_reopen(fd, access_mode))
		return -1;
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return own(scope, open(path, access_mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

int stream_duplicate(struct scope *scope, int fd)
{
	return own(scope, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

struct stream_job *stream_job_create(int fd)
{
	struct stream_job *job = xmalloc(sizeof(*job));
	job->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	job->length = 0;
	job->failure = 0;
	return job;
}

void stream_job_destroy(void *job)
{
	close(((struct stream_job *)job)->fd);
	free(job);
}
