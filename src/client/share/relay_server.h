/*
 * The serving half of a relay. It runs on a thread of its own, so that however many viewers there
 * are, the presenter's loop only ever writes to a pipe. See client/share/message.h.
 */
#pragma once

#include "client/share/routes.h"
#include "server/server.h"

struct relay_server;

struct relay_server_options {
	struct server_options server;
	struct share_grant grant;
	int cols, rows;
	int incoming, outgoing; /* pipes, which the server takes, also on failure */
};

/* Returns NULL on failure. */
struct relay_server *relay_server_start(const struct relay_server_options *options,
                                        struct error *error);
bool relay_server_has_page(const struct relay_server *server);
/* Once `incoming` was closed at its other end: waits until the viewers have been told. */
void relay_server_join(struct relay_server *server);
