/* Stopping a process: SIGINT, SIGTERM, then SIGKILL, each only if it outlasts the one before. */
#pragma once

#include "client/core/ref.h"

struct stop_request {
	struct sandbox_ref sandbox;
	int pid;
	/* From its process_info, so that a later process with that pid is spared; 0 takes any. */
	uint64_t started_ms;
	/* Printable words before each signal: "sending INT to sleep (214)". May be NULL. */
	void (*progress)(void *context, const char *step);
};

/* Ends once the process has. One that is not there to begin with is ERROR_NOT_FOUND. */
void client_stop_process(struct client *client, struct scope *scope,
                         const struct stop_request *request, backend_done *done, void *context);
