/* Starting a program that outlives us, and takes nothing of ours along but what it is given. */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "local/system/process.h"

enum {
	DAEMON_MAX_DESCRIPTORS = 32
};

struct daemon_descriptors {
	int fds[DAEMON_MAX_DESCRIPTORS]; /* become its 0, 1, 2 and so on; -1 leaves one closed */
	int count;
};

/* Told of the process before it runs the program, which it does only if this returns true. */
typedef bool (*daemon_recorder)(void *context, struct process process, struct error *error);

struct daemon_request {
	const struct strv *argv; /* the first is a full path */
	const struct strv *environment;
	const char *directory;
	struct daemon_descriptors descriptors;
	daemon_recorder record;
	/* May be NULL. It runs in the new process, so only system calls are safe. It sets errno. */
	bool (*prepare)(void *context);
	void *context;
};

/*
 * It has a session of its own, inherits the orphans among its descendants, and is not our child.
 * Whenever we are killed, it is either on record or never runs.
 */
bool daemon_start(const struct daemon_request *request, struct error *error);
