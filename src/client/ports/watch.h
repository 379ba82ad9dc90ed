/* Noticing that something in a sandbox has begun to listen, so that forwarding can be offered. */
#pragma once

#include "client/core/ref.h"

/* `program` is printable, and empty if unknown. This may destroy the scope. */
typedef void port_appeared(void *context, int port, const char *program);

/*
 * Lasts as long as `scope`, and wakes nothing. What listens at the first look is not reported. On
 * an endpoint that cannot forward, it never looks.
 */
void port_watch_start(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      port_appeared *appeared, void *context);
