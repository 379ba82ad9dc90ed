/* A feed served over a WebSocket, in the stock protocol or as the extended stream. */
#pragma once

#include "feed/feed.h"
#include "server/exchange.h"

/* What holds whatever the query asks for. */
enum feed_socket_limit {
	FEED_SOCKET_READ_ONLY = 1 << 0,
	FEED_SOCKET_VIEWER = 1 << 1,
};

/*
 * Accepts an exchange that wants a channel, as its query asks (doc/protocol.md), and serves the
 * feed until either side ends. Fails with ERROR_USAGE on a bad query, and has then not replied.
 */
bool feed_socket_open(struct exchange *exchange, struct feed *feed, unsigned limits,
                      struct error *error);
