/*
 * How a server's watches (server/events.h) and the alarm of its timers join libwebsockets' loop.
 * The build takes event_queue_linux.c, which is quicker, or event_queue_posix.c.
 */
#pragma once

#include <libwebsockets.h>

#include "server/events.h"

#define EVENT_QUEUE_PROTOCOL "events"

struct event_queue;

/* Sets `server->queue`, also on failure. Its vhost must exist. */
bool event_queue_create(struct server *server, struct error *error);
/* Only once libwebsockets has gone. */
void event_queue_destroy(struct event_queue *queue);

/* Has server_timers_ring called at that time of clock_monotonic_ms, instead of any other. */
void event_queue_set_alarm(struct event_queue *queue, uint64_t deadline_ms);

/*
 * Runs the watches that libwebsockets' last turn found ready. They come after its connections, so
 * that a key reaches a program before more of that program's output is read.
 */
void event_queue_dispatch(struct event_queue *queue);

/* For the callback of EVENT_QUEUE_PROTOCOL; returns what that should. */
int event_queue_on_event(struct lws *wsi, enum lws_callback_reasons reason);
