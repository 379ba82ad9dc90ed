/*
 * A link's WebSocket, as far as every dialect agrees: input goes as binary, sizes as `resize`. A
 * driver makes it the first member of its connection, and reads the messages itself.
 */
#pragma once

#include "backend/driver.h"
#include "net/websocket.h"
#include "proto/frame.h"

enum {
	CLOSE_POLICY = 1008, /* the terminal is not there, or not for us */
	CLOSE_SERVER_ERROR = 1011,
};

struct conduit {
	struct link *link;
	struct websocket *socket; /* NULL once it has closed */
	void (*note_round_trip)(void *context, uint64_t milliseconds);
	bool ready;
	bool measured;
	unsigned round_trip_ms;
};

/* The callbacks get the conduit as their context; LINK_DRAINED and LINK_ROUND_TRIP are sent here.
 */
void conduit_open(struct conduit *conduit, struct link *link,
                  const struct websocket_request *request,
                  const struct websocket_callbacks *callbacks);
/* Emits `ready`, or a plain LINK_READY for NULL, unless one was. Returns as link_emit does. */
bool conduit_announce(struct conduit *conduit, const struct link_event *ready);
/* Returns as link_emit does. */
bool conduit_deliver(struct conduit *conduit, struct span output);
void conduit_send_frame(struct conduit *conduit, const struct frame *frame);
/* For an end that the driver has no word of its own for. */
void conduit_end(struct conduit *conduit, const struct websocket_end *end);

/* For `struct link_operations`. */
void conduit_send(struct link *link, struct span bytes);
size_t conduit_unsent(const struct link *link);
void conduit_ping(struct link *link);
void conduit_resize(struct link *link, int cols, int rows);
void conduit_pause(struct link *link, bool paused);
