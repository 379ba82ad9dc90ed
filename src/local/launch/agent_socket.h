/* The agent's socket. We bind it and hand it over, so that code inside cannot swap it. */
#pragma once

#include "local/storage/folder.h"

struct agent_socket {
	int fd;
	int handle; /* names the socket, as /proc/PID/fd/N, also after its file is gone */
};

/* Where this sandbox's socket goes, for the caller to free. NULL on failure. */
char *agent_socket_path(const struct folder *folder, struct error *error);

/* Replaces any socket left at `path`, which may be of any length. */
bool agent_socket_open(struct agent_socket *listener, const char *path, struct error *error);
void agent_socket_close(struct agent_socket *listener);

/* A connection that becomes readable once the agent has answered or has died; or -1. */
int agent_socket_probe(const struct agent_socket *listener, struct error *error);
/* A new connection to the socket that `handle` is on, or -1. */
int agent_socket_connect(int handle);
