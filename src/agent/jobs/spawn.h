/* Starts a program as the leader of a new session, with nothing of the agent's leaking into it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "term/model/types.h"

struct spawn_options {
	const char *const *argv;
	const char *const *environment; /* NAME=value, laid over the agent's own */
	const char *directory;
	int cols, rows; /* a PTY of this size; pipes if 0 */
	struct cell_size cell;
	bool wants_stdin; /* without a PTY: a pipe in place of /dev/null */
};

/* The descriptors are the caller's to close. They do not block, and are -1 where there is none. */
struct spawned {
	int pid;
	int input;  /* a pipe */
	int output; /* a pipe, or the PTY's master, which takes input as well */
	int errors;
	/* Held open, or the master would report a hang-up while the program has the PTY closed. */
	int slave;
	uint64_t pipe_inodes[2]; /* of `output` and `errors`; 0 with a PTY */
	uint64_t started_ms;     /* since the machine booted */
};

/* These two may block. A missing program or folder is ERROR_NOT_FOUND. The caller frees the path.
 */
char *spawn_find_program(const struct spawn_options *options, struct error *error);
bool spawn(const char *program, const struct spawn_options *options, struct spawned *child,
           struct error *error);
void spawned_close(const struct spawned *child);
void spawn_set_size(int master, int cols, int rows, struct cell_size cell);
