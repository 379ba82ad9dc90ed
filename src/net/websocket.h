/*
 * One WebSocket connection. It pings by itself, and reports a dead link within 20 seconds. It goes
 * with its scope, or sooner by websocket_destroy; either may happen inside any callback.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"
#include "net/transport/close_code.h"
#include "net/transport/origin.h"

struct websocket;

struct websocket_request {
	const struct origin *origin;
	const char *path;           /* with its query, already encoded; added to the origin's URL */
	const char *const *headers; /* "Name: value", ending with NULL; may be NULL */
	struct preconnection *preconnection; /* to the same origin, to use up; may be NULL */
	size_t text_limit;   /* a longer text message is ERROR_LIMIT; 0 means 1 MiB */
	uint64_t timeout_ms; /* until it is open; 0 means 30 s */
};

/* Why a connection ended, or never opened. */
struct websocket_end {
	/*
	 * NULL after a close frame, whatever its code. A refused upgrade is ERROR_REMOTE, with
	 * `status`; a cut or dead link is ERROR_NETWORK; the other kinds are those of net/http.h.
	 */
	const struct error *error;
	int status;              /* of a refused upgrade, else 0; its body is not available */
	uint64_t retry_after_ms; /* of a refused upgrade, else 0 */
	int code;                /* of the close frame, else 0; 1012 to 1014 may read as 1002 */
	const char *reason;      /* of the close frame, made printable; never NULL */
};

/* All but `closed` may be NULL. Spans are borrowed. */
struct websocket_callbacks {
	void (*opened)(void *context);
	/* A whole message, followed by a NUL. */
	void (*text)(void *context, struct span message);
	/* A piece of a message, as it arrives. The last piece may be empty. */
	void (*binary)(void *context, struct span piece, bool last);
	/* The send queue held something, and is now empty. */
	void (*drained)(void *context);
	/* Once, and last: the websocket is gone when it returns. */
	void (*closed)(void *context, const struct websocket_end *end);
};

NEVER_NULL struct websocket *websocket_open(struct scope *scope,
                                            const struct websocket_request *request,
                                            const struct websocket_callbacks *callbacks,
                                            void *context);
/* Drops the connection and its queue at once, with no callback. Accepts NULL. */
void websocket_destroy(struct websocket *websocket);

/* Each sends one message, or queues it, also before `opened`. The caller bounds the queue. */
void websocket_send_text(struct websocket *websocket, struct span message);
void websocket_send_binary(struct websocket *websocket, struct span message);
/* Bytes that the kernel has not taken yet. While this is not 0, `drained` is still to come. */
size_t websocket_queued(const struct websocket *websocket);

/*
 * A proxy may answer pings for a server that is gone. This calls `heartbeat`, with the callbacks'
 * context, in place of each ping: it should send a message that the server itself answers.
 * NULL goes back to pings.
 */
void websocket_replace_pings(struct websocket *websocket, void (*heartbeat)(void *context));

/*
 * For a server on this machine, whose end closes the connection: while all that was sent has been
 * answered, it pings only once a minute.
 */
void websocket_ping_seldom(struct websocket *websocket);

/* While it is paused nothing is received, the server is held back, and silence is not a fault. */
void websocket_pause(struct websocket *websocket);
void websocket_resume(struct websocket *websocket);
