/* Noticing that something in a sandbox has begun to listen, so that forwarding can be offered. */
#pragma once

#include "client/core/ref.h"
#include "proto/process_list.h"

/* `program` is printable, and empty if unknown. This may destroy the scope. */
typedef void port_appeared(void *context, int port, const char *program);
/* After each look, with the ports that listen now; NULL if the sandbox is stopped. */
typedef void ports_seen(void *context, const struct process_list *list);

/*
 * Lasts as long as `scope`, and wakes nothing. What listens at the first look is not reported. On
 * an endpoint that cannot forward, it never looks. `seen` may be NULL.
 */
void port_watch_start(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      port_appeared *appeared, ports_seen *seen, void *context);
