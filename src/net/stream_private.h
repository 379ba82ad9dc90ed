/* What readers and writers share: a way to use a descriptor that is not ours without waiting. */
#pragma once

#include "net/loop.h"

enum {
	STREAM_PIECE_SIZE = 64 * 1024
};

/*
 * The terminal or pipe behind `fd`, opened again so that it can be non-blocking for us alone, and
 * closed with the scope. -1 for other kinds, and where that is not allowed, as after `su`.
 */
int stream_reopen(struct scope *scope, int fd, int access_mode);
/* A duplicate that is closed with the scope, so that it can have a watch of its own; or -1. */
int stream_duplicate(struct scope *scope, int fd);

/* One read or write on a thread, for files, which are never "ready" and may yet be slow. */
struct stream_job {
	int fd;
	size_t length; /* asked for, then done */
	int failure;   /* an errno, or 0 */
	char bytes[STREAM_PIECE_SIZE];
};

/* It holds a duplicate of `fd`, since it may outlive the caller's. */
NEVER_NULL struct stream_job *stream_job_create(int fd);
void stream_job_destroy(void *job);
