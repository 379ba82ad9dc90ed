/*
 * One terminal's WebSocket at an application's own URL or behind a share link, as an endpoint with
 * one sandbox that has one session. It can list those and link to the session, and nothing else.
 */
#pragma once

#include "backend/backend.h"

#define SOCKET_SANDBOX "app"
#define SOCKET_SESSION "terminal"

/* The URL is ws or wss, with any path and query. Contacts nothing, and fetches no credentials. */
NEVER_NULL struct backend *backend_create_socket(struct loop *loop,
                                                 const struct backend_config *config);
/* The URL ends in "/share", and the key is the link's token. */
NEVER_NULL struct backend *backend_create_share(struct loop *loop,
                                                const struct backend_config *config);
/* How much of a URL is its scheme and host. The rest may hold a secret. */
size_t socket_origin_length(const char *url);
