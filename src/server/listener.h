/* Listening sockets. We make them ourselves: libwebsockets 4.1 can bind more than it was asked. */
#pragma once

#include "base/error.h"

struct server_listener {
	int fd;
	bool is_tcp;
	int port;          /* as really bound; 0 for a unix socket */
	char address[128]; /* as really bound, in the form that server_listener_open takes */
};

/*
 * `address` is ADDR:PORT (a numeric address, `[v6]` or `localhost`; port 0 picks a free one),
 * unix:PATH, or fd:N for an inherited socket. A malformed one is ERROR_USAGE.
 */
bool server_listener_open(struct server_listener *listener, const char *address,
                          struct error *error);
