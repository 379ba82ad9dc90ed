/* One read or write on a thread, for files, which are never "ready" and may yet be slow. */
#pragma once

#include "base/alloc.h"

enum {
	STREAM_PIECE_SIZE = 64 * 1024
};

struct stream_job {
	int fd;
	size_t length; /* asked for, then done */
	int failure;   /* an errno, or 0 */
	char bytes[STREAM_PIECE_SIZE];
};

/* It holds a duplicate of `fd`, since it may outlive the caller's. */
NEVER_NULL struct stream_job *stream_job_create(int fd);
void stream_job_destroy(void *job);
