/*
 * An HTTP/1.1 and WebSocket server, on libwebsockets' own loop. Requests arrive as exchanges
 * (server/exchange.h), which may become channels (server/channel.h). Whatever else its owner waits
 * for joins the same loop through server/events.h.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct server;
struct exchange;

/* Must reply to the exchange, hold it or accept it as a channel before it returns. */
typedef void server_handler(void *context, struct exchange *exchange);

struct server_options {
	int listener;            /* a listening socket, which the server takes, also on failure */
	const char *certificate; /* a PEM file with the chain; NULL for no TLS */
	const char *private_key; /* a PEM file; NULL if it is in the one above */
};

/* Returns NULL on failure. */
struct server *server_create(const struct server_options *options, server_handler *handler,
                             void *context, struct error *error);
/* Ends what is still open, with the usual callbacks. No watch, timer or work outlives them. */
void server_destroy(struct server *server);

/* For how long it has had no connection. */
uint64_t server_idle_ms(const struct server *server);

/* Serves until server_stop. */
void server_run(struct server *server);
void server_stop(struct server *server);
/* Stops once no channel is left, or after `limit_ms`: time for last frames to get out. */
void server_stop_after_closing(struct server *server, uint64_t limit_ms);
