/*
 * One HTTP request and its reply. The server owns it. Without exchange_hold it may be used only
 * inside the handler; with it, until `released`.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

struct exchange;
struct server;

struct server *exchange_server(const struct exchange *exchange);
const char *exchange_method(const struct exchange *exchange);
/*
 * As libwebsockets leaves it: percent-decoded, then rid of `.`, `..` and doubled slashes. A bare
 * `+` has become a space, and `%0A` ends it. Names that must arrive exactly belong in a header.
 */
const char *exchange_path(const struct exchange *exchange);
/* The decoded value of a query parameter, or NULL. */
const char *exchange_query(const struct exchange *exchange, const char *name);
/* Undecoded, or NULL. `name` is in lower case. Ask only inside the handler. */
const char *exchange_header(struct exchange *exchange, const char *name);
/* A request whose body has no stated length is refused before any handler sees it. */
uint64_t exchange_body_length(const struct exchange *exchange);
/* Such a request cannot be held: reply at once, or call channel_accept. */
bool exchange_wants_channel(const struct exchange *exchange);

/* Each may be NULL. None is called from inside a function of this header. */
struct exchange_callbacks {
	/* The request's body. What is left of it once the reply has begun is thrown away. */
	void (*body)(void *context, struct span bytes);
	/* Also for a request that has no body. */
	void (*body_ended)(void *context);
	/* All that was written since exchange_begin is on its way: now is the time for more. */
	void (*drained)(void *context);
	/* The last call, after a whole reply or because the client has gone. */
	void (*released)(void *context);
};

/* Keeps the exchange beyond the handler. A later call replaces the callbacks; NULL is none. */
void exchange_hold(struct exchange *exchange, const struct exchange_callbacks *callbacks,
                   void *context);

/* Stops reading the request's body, so that the client waits. A piece or two may still arrive. */
void exchange_pause_body(struct exchange *exchange, bool paused);

/* For the reply that follows. The value must be one line of ASCII. */
void exchange_add_header(struct exchange *exchange, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* A whole reply. `type` may be NULL if the body is empty. */
void exchange_reply(struct exchange *exchange, int status, const char *type, struct span body);

#define EXCHANGE_UNKNOWN_LENGTH UINT64_MAX

/* A reply in pieces. Writing only from `drained`, or while not congested, bounds the memory. */
void exchange_begin(struct exchange *exchange, int status, const char *type, uint64_t length);
void exchange_write(struct exchange *exchange, struct span bytes);
bool exchange_congested(const struct exchange *exchange);
/* With a known length, call this along with the last write: the client need not wait for it. */
void exchange_end(struct exchange *exchange);
/* Cuts the connection, so that the client can tell that the reply is not whole. */
void exchange_abort(struct exchange *exchange);
