/*
 * The agent that serves this machine itself, with no isolation. It is started when first needed,
 * outlives whoever started it, and ends once it has nothing to keep.
 */
#pragma once

#include "base/error.h"
#include "loop/scope.h"

/* How the agent is told to be that one: this flag, and the path of its socket. */
#define MACHINE_FLAG "--machine"

struct machine_request {
	const char *folder;    /* for its socket */
	const char *directory; /* that its jobs start in; NULL for ours */
	bool starts;           /* otherwise an agent that is not running is ERROR_STOPPED */
};

typedef void machine_reached(void *context, const struct error *error, const char *socket_path);

void machine_reach(struct scope *scope, const struct machine_request *request,
                   machine_reached *done, void *context);
