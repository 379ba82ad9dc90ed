/*
 * A connection that libcurl makes, offered on a unix socket of this process.
 *
 * libwebsockets would block on names, use another proxy than HTTP does, and not say why a
 * certificate was refused; and it cannot take over a connection. So it only ever dials unix
 * sockets, and a curl_pipe carries its bytes the rest of the way.
 */
#pragma once

#include "net/transport/destination.h"

struct curl_pipe;

/* `address` is from transport/self_socket.h, and takes one connection. When the far side ends, so
 * does that. */
typedef void (*curl_pipe_callback)(void *context, const struct error *error, const char *address);

/* It lives as long as the scope, and `destination` must too.  */
NEVER_NULL struct curl_pipe *curl_pipe_open(struct scope *scope,
                                            const struct destination *destination,
                                            curl_pipe_callback done, void *context);
/* How many bytes have come from the far side. */
uint64_t curl_pipe_received(const struct curl_pipe *pipe);
