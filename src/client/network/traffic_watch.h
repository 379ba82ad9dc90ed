/* Following the connections that a sandbox makes or is refused. */
#pragma once

#include "backend/network.h"
#include "client/core/ref.h"

/* `added` is how many more there are than at the last look. This may destroy the scope. */
typedef void traffic_seen(void *context, const struct traffic *traffic, uint64_t added);

/*
 * Lasts as long as `scope`, through the sandbox's stops and starts, and wakes nothing. It reports
 * what has happened since `since_ms`, a time on the wall clock. On an endpoint that cannot tell, it
 * looks only once.
 */
void traffic_watch_start(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, uint64_t since_ms, traffic_seen *seen,
                         void *context);
