/* A sandbox's TCP port on this machine's 127.0.0.1, for as long as a scope lasts. */
#pragma once

#include "client/core/ref.h"

struct forward_request {
	struct sandbox_ref sandbox;
	int port;
	int local_port;       /* 0 picks a free one */
	bool any_if_taken;    /* pick a free one if `local_port` cannot be had */
	bool even_if_stopped; /* listen already, for when the sandbox starts */
	bool all_users;       /* otherwise only this user and the system's services may connect */
};

/* Either may destroy the scope. Neither runs from inside forward_start. */
struct forward_callbacks {
	/* Once. With an error nothing is forwarded: ERROR_UNSUPPORTED on a bridge. */
	void (*listening)(void *context, const struct error *error, int local_port);
	/* One connection was refused or cut. Forwarding goes on. */
	void (*connection_failed)(void *context, const struct error *error);
};

/* Never wakes the sandbox. `callbacks` is borrowed for the life of the scope. */
void forward_start(struct client *client, struct scope *scope,
                   const struct forward_request *request, const struct forward_callbacks *callbacks,
                   void *context);
