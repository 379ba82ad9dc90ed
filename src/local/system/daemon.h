/* Starting a program that outlives us, and takes nothing of ours along but what it is given. */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "local/system/process.h"

enum {
	DAEMON_DESCRIPTORS = 5
};

struct daemon_request {
	const struct strv *argv; /* the first is a full path */
	const struct strv *environment;
	const char *directory;
	int fds[DAEMON_DESCRIPTORS]; /* become its 0, 1, 2 and so on; -1 leaves one closed */
};

/*
 * It has a session of its own, inherits the orphans among its descendants, and is not our child.
 * `*process` is none if it has ended already.
 */
bool daemon_start(const struct daemon_request *request, struct process *process,
                  struct error *error);
