/* The server's end of a WebSocket. It is the owner's until `closed` or channel_close. */
#pragma once

#include "server/exchange.h"

struct channel;

enum channel_message {
	CHANNEL_TEXT,
	CHANNEL_BINARY,
};

enum {
	CHANNEL_CLOSE_NORMAL = 1000,
	CHANNEL_CLOSE_GOING_AWAY = 1001,
	CHANNEL_CLOSE_POLICY = 1008,
	CHANNEL_CLOSE_TOO_BIG = 1009,
	CHANNEL_CLOSE_FAILED = 1011,
};

/* None is called from inside a function of this header, and each may call channel_close. */
struct channel_callbacks {
	/* Always a whole message. */
	void (*message)(void *context, enum channel_message kind, struct span bytes);
	/* No longer congested. The first call says that the handshake is over. May be NULL. */
	void (*drained)(void *context);
	/* The channel is gone: the peer sent a close frame, or else vanished or broke a bound. */
	void (*closed)(void *context, bool by_peer);
};

/* Only inside the handler, if exchange_wants_channel. A longer message closes the channel. */
NEVER_NULL struct channel *channel_accept(struct exchange *exchange, size_t message_limit,
                                          const struct channel_callbacks *callbacks, void *context);
/*
 * Makes this text message, of under 126 bytes, count as a close frame if it is found unread when
 * the connection breaks. A peer that sends it and hangs up is then never taken for a lost one.
 */
void channel_set_goodbye(struct channel *channel, const char *text);
/* Sends what is queued, then a close frame. No callback follows. */
void channel_close(struct channel *channel, int code, const char *reason);

/*
 * Sends one message, at once if the socket has room. Bulk data should wait
 * while the channel is congested: a peer for whom megabytes are queued is dropped.
 */
void channel_send(struct channel *channel, enum channel_message kind, struct span bytes);
bool channel_congested(const struct channel *channel);

/* Stops reading, so that the peer's writes back up. Messages already read may still arrive. */
void channel_pause(struct channel *channel, bool paused);
