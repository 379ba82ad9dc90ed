/*
 * The serving half of a relay. It runs on a thread of its own, so that however many viewers there
 * are, the presenter's loop only ever writes to a pipe. See client/share/parcel.h.
 */
#pragma once

#include "client/share/routes.h"
#include "server/server.h"

struct audience;

struct audience_options {
	struct server_options server;
	struct share_grant grant;
	int cols, rows;
	int incoming, outgoing; /* pipes, which the audience takes, also on failure */
};

/* Returns NULL on failure. */
struct audience *audience_start(const struct audience_options *options, struct error *error);
bool audience_has_page(const struct audience *audience);
/* Once `incoming` was closed at its other end: waits until the viewers have been told. */
void audience_join(struct audience *audience);
