/*
 * From a bare `sh` at the far end of a command to our agent on its stdin and stdout. A script finds
 * the agent or, if it is not there, asks for it. Whatever else is printed meanwhile is passed over.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"

struct bootstrap;

struct bootstrap_request {
	int input, output; /* from and to the command; they stay the caller's */
	/* Otherwise a machine that has never had the agent is left alone: ERROR_STOPPED. */
	bool installs;
};

/* It must destroy the scope. `rest` is what the agent has sent so far. A command that has ended is
 * ERROR_NETWORK. */
typedef void bootstrap_done(void *context, const struct error *error, struct span rest);

/* It reads the agents' files, and so blocks. */
NEVER_NULL struct bootstrap *bootstrap_start(struct scope *scope,
                                             const struct bootstrap_request *request,
                                             bootstrap_done *done, void *context);
/* Grows for as long as it gets anywhere. */
size_t bootstrap_progress(const struct bootstrap *bootstrap);
