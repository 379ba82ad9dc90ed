/* Running the program git from a transfer's thread. All of these block, and heed a cancel. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "client/transfer/volume/thread.h"

enum {
	GIT_OUTPUT_MAX_LENGTH = 512 * 1024 * 1024
};

struct git {
	struct copy_thread *thread;
	const char *directory; /* the git folder */
	/* It is the user's, and their config holds. In one of ours no config file is read. */
	bool is_users;
};

/* After a failure it takes no more input, and git_finish reports that failure. */
struct git_process {
	struct copy_thread *thread;
	pid_t pid;
	int input, output, errors;
	struct buffer printed, complaints;
	struct error error;
	int status; /* set by git_finish; -1 if it did not end by itself */
};

/* `arguments` follow "git", and end with NULL. Always call git_finish. */
void git_start(struct git_process *process, const struct git *git, const char *const *arguments);
bool git_send(struct git_process *process, struct span bytes);
/* Waits until `printed`, which the caller consumes, holds `length` bytes. */
bool git_receive(struct git_process *process, size_t length);
/* Ends its input and waits for it. Fails unless its status is 0, but fills any `output` even so. */
bool git_finish(struct git_process *process, struct buffer *output, struct error *error);

/* The three in one. */
bool git_run(const struct git *git, const char *const *arguments, struct span input,
             struct buffer *output, struct error *error);
#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Takes a field that ends in a NUL off what -z printed. After the last it gives "". */
const char *git_next_field(struct span *output);
