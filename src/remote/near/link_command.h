/* The running command, such as ssh, whose stdin and stdout lead to another machine. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"

struct link_command {
	int input, output; /* from it, and to it */

	const char *program;
	pid_t pid;
	struct buffer errors; /* the end of its stderr */
};

/* Looks `argv[0]` up in PATH. Destroying the scope ends it. NULL on failure. */
struct link_command *link_command_start(struct scope *scope, const char *const *argv,
                                        struct error *error);

/* Puts what the program said, if anything, in place of the cause of a failed link. */
void command_explain_failure(const char *program, struct span said, struct error *error);
/* For a `program` that could not be run. */
void command_explain_missing(const char *program, struct error *error);
