/* A feed served over a WebSocket, in the stock protocol or as the extended stream. */
#pragma once

#include "feed/feed.h"
#include "server/exchange.h"

/*
 * Accepts an exchange that wants a channel, as its query asks (doc/protocol.md), and serves the
 * feed until either side ends. Fails with ERROR_USAGE on a bad query, and has then not replied.
 */
bool feed_socket_open(struct exchange *exchange, struct feed *feed, struct error *error);
/* The same for someone with a shared link: a viewer on the stream, whatever the query says. */
bool feed_socket_open_viewer(struct exchange *exchange, struct feed *feed, bool may_type,
                             struct error *error);
