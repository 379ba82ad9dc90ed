/* One read or write on a thread, for files, which are never "ready" and may yet be slow. */
#pragma once

#include "base/alloc.h"

enum {
	FILE_PIECE_SIZE = 64 * 1024
};

struct file_piece {
	int fd;
	size_t length; /* asked for, then done */
	int failure;   /* an errno, or 0 */
	char bytes[FILE_PIECE_SIZE];
};

/* It holds a duplicate of `fd`, since it may outlive the caller's. */
NEVER_NULL struct file_piece *file_piece_create(int fd);
void file_piece_destroy(void *job);
