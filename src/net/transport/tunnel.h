/*
 * A connection that libcurl makes, offered on a unix socket of this process.
 *
 * libwebsockets would block on names, use another proxy than HTTP does, and not say why a
 * certificate was refused; and it cannot take over a connection. So it only ever dials unix
 * sockets, and a tunnel carries its bytes the rest of the way.
 */
#pragma once

#include "net/transport/route.h"

struct tunnel;

/* `address` is a hatch's, and takes one connection. When the far side ends, so does that. */
typedef void (*tunnel_callback)(void *context, const struct error *error, const char *address);

/* It lives as long as the scope, and `route` must too. NULL as for dial_create. */
struct tunnel *tunnel_open(struct scope *scope, const struct route *route, tunnel_callback done,
                           void *context, struct error *error);
/* How many bytes have come from the far side. */
uint64_t tunnel_received(const struct tunnel *tunnel);
