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

struct link_socket {
	struct link *link;
	struct websocket *websocket; /* NULL once it has closed */
	void (*note_round_trip)(void *context, uint64_t milliseconds);
	bool ready;
	bool measured;
	unsigned round_trip_ms;
};

/* The callbacks get the socket as their context; LINK_DRAINED and LINK_ROUND_TRIP are sent here.
 */
void link_socket_open(struct link_socket *socket, struct link *link,
                      const struct websocket_request *request,
                      const struct websocket_callbacks *callbacks);
/* Emits `ready`, or a plain LINK_READY for NULL, unless one was. Returns as link_emit does. */
bool link_socket_announce(struct link_socket *socket, const struct link_event *ready);
/* Returns as link_emit does. */
bool link_socket_deliver(struct link_socket *socket, struct span output);
void link_socket_send_frame(struct link_socket *socket, const struct frame *frame);
/* For an end that the driver has no word of its own for. */
void link_socket_end(struct link_socket *socket, const struct websocket_end *end);

/* For `struct link_operations`. */
void link_socket_send(struct link *link, struct span bytes);
size_t link_socket_unsent(const struct link *link);
void link_socket_ping(struct link *link);
void link_socket_resize(struct link *link, int cols, int rows);
void link_socket_pause(struct link *link, bool paused);
