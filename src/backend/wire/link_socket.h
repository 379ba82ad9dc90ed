/*
 * A link's WebSocket, as far as every dialect agrees: input goes as binary, sizes as `resize`, and
 * a probe is answered with an `error`. A driver makes it the first member of its connection, and
 * reads the messages itself.
 *
 * A pong says nothing about the sandbox, since Cloudflare's edge answers pings itself. A probe is
 * an ordinary message, so its answer comes from the terminal's server, which by then has read all
 * that we sent before it. Probes give the round trip, confirm input and find a dead link.
 */
#pragma once

#include "backend/driver.h"
#include "backend/wire/flow_window.h"
#include "net/websocket.h"
#include "proto/frame.h"

enum {
	CLOSE_POLICY = 1008, /* the terminal is not there, or not for us */
	CLOSE_SERVER_ERROR = 1011,
	/* Unanswered at once. The Worker passes on no more than this for a restricted client. */
	PROBE_LIMIT = 4,
};

struct link_probe {
	uint64_t sent_at_ms; /* 0 if it may have waited behind input, or for a pause to end */
	uint64_t input_sent; /* before it */
};

struct link_socket {
	struct link *link;
	struct websocket *websocket;     /* NULL once it has closed */
	struct flow_window *flow_window; /* is told each round trip; may be NULL */
	bool ready;
	bool counts_input; /* the server acknowledges input itself */
	bool paused;
	bool measured; /* a round trip has been reported */

	bool answers_probes;                   /* known in advance, or because one was answered */
	struct link_probe probes[PROBE_LIMIT]; /* unanswered, oldest first */
	size_t probe_count;
	uint64_t input_sent, input_probed;
	struct loop_timer *sent_timer;
};

/* The callbacks get `socket` as their context. With `says_ready`, silence before that is a fault.
 */
void link_socket_open(struct link_socket *socket, struct link *link,
                      const struct websocket_request *request,
                      const struct websocket_callbacks *callbacks, bool says_ready);
/* Emits `ready`, or a plain LINK_READY for NULL, unless one was. Returns as link_emit does. */
bool link_socket_announce(struct link_socket *socket, const struct link_event *ready);
/* Returns as link_emit does. */
bool link_socket_deliver(struct link_socket *socket, struct span output);
void link_socket_send_frame(struct link_socket *socket, const struct frame *frame);
/* For an end that the driver has no word of its own for. */
void link_socket_end(struct link_socket *socket, const struct websocket_end *end);

/*
 * Sends the first probe. Call it once the server has said `ready`: 0.12 drops one that is early.
 * A server that is not `sure_to_answer` gets no other, and is pinged, until it has answered.
 */
void link_socket_start_probing(struct link_socket *socket, bool sure_to_answer);
/* For an `error` that is not fatal. `context` is the socket. Returns as link_emit does. */
bool link_socket_take_answer(void *context, const struct frame *answer);

/* For `struct link_operations`. */
void link_socket_send(struct link *link, struct span bytes);
void link_socket_resize(struct link *link, int cols, int rows);
void link_socket_pause(struct link *link, bool paused);
