/* A connection that is made ahead of the WebSocket that will use it, to save a round trip or two.
 */
#pragma once

#include "base/error.h"
#include "loop/scope.h"
#include "net/transport/origin.h"

struct preconnection;

/*
 * Starts connecting, and sends nothing. `*slot` holds it until a websocket_request takes it,
 * it fails, or it has been idle for longer than servers like; then `*slot` is NULL again. It goes
 * with `scope`, which `slot` must outlive. Does nothing if `*slot` has one already.
 */
void preconnect_open(struct scope *scope, const struct origin *origin, struct preconnection **slot);

/* For websocket.c. From now on it goes with `owner`, and `ready` is as for curl_pipe_open. */
struct curl_pipe *preconnect_take(struct preconnection *preconnection, struct scope *owner,
                                  void (*ready)(void *context, const struct error *error,
                                                const char *address),
                                  void *context);
