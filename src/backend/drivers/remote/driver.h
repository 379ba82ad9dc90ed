/* Endpoints that are reached by running a command. src/remote carries their connections. */
#pragma once

#include "backend/driver.h"
#include "remote/near/command_url.h"
#include "remote/near/remote_connection.h"

/* An ssh host: sandboxes like the local ones, and the machine itself. */
extern const struct driver ssh_driver;
/* Wherever the user's own command leads: one sandbox. */
extern const struct driver command_driver;
/* The running containers of Docker or Podman, or the pods of a namespace. */
extern const struct driver container_driver;

/* The rest is what those three share. */
struct remote_endpoint {
	const char *address; /* the URL as it was given */
	struct command_url url;
	struct login_prompts *prompts;
	struct remote_connection *machine; /* NULL where each container has its own */
};

bool remote_init(struct backend *backend, const struct backend_config *config, struct error *error);
NEVER_NULL struct remote_endpoint *remote_endpoint_of(const struct backend *backend);

struct remote_route {
	struct remote_connection *connection;
	/* Over there: one of src/local's, or MACHINE_SANDBOX. NULL for a call on src/local. */
	const char *sandbox;
	bool installs; /* the agent, if the machine has never had it */
};

/* Waits for the connection, and points the call at that agent. A failure ends the call. */
void remote_connect(struct call *call, struct remote_route route, operation *proceed);
/* A driver's `probe`, for one machine. */
operation remote_probe_machine;
