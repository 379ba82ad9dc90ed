#include "loop/file_piece.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct file_piece *file_piece_create(int fd)
{
	struct file_piece *job = xmalloc(sizeof(*job));
	job->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	job->length = 0;
	job->failure = 0;
	return job;
}

void file_piece_destroy(void *job)
{
	close(((struct file_piece *)job)->fd);
	free(job);
}
