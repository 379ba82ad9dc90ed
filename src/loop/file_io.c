#include "loop/file_io.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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
