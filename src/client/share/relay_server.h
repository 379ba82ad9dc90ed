/*
 * The serving half of a relay. It runs on a thread of its own, so that however many viewers there
 * are, the presenter's loop only ever writes to a pipe. See client/share/relay_message.h.
 */
#pragma once

#include "client/share/routes.h"
#include "loop/scope.h"
#include "server/server.h"

struct relay_server_options {
	struct server_options server;
	struct share_grant grant;
	int incoming, outgoing; /* pipes, which the server takes, also on failure */
};

/*
 * Serves until `incoming` is closed at its other end, which must happen when `scope` goes, and then
 * tells the viewers. Sets `has_page`, which is false in a build without the browser viewer.
 */
bool relay_server_start(struct scope *scope, const struct relay_server_options *options,
                        bool *has_page, struct error *error);
