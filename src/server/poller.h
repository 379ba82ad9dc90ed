/*
 * How a server's watches (server/events.h) and the alarm of its timers join libwebsockets' loop.
 * The build takes poller_linux.c, which is quicker, or poller_posix.c.
 */
#pragma once

#include <libwebsockets.h>

#include "server/events.h"

#define POLLER_PROTOCOL "events"

struct poller;

/* Sets `server->poller`, also on failure. Its vhost must exist. */
bool poller_create(struct server *server, struct error *error);
/* Only once libwebsockets has gone. */
void poller_destroy(struct poller *poller);

/* Has server_timers_ring called at that time of clock_monotonic_ms, instead of any other. */
void poller_set_alarm(struct poller *poller, uint64_t deadline_ms);

/* For the callback of POLLER_PROTOCOL; returns what that should. */
int poller_on_event(struct lws *wsi, enum lws_callback_reasons reason);
