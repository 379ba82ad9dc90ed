/*
 * One libcurl handle on the loop. Every TCP connection is made here, for HTTP and for WebSockets,
 * so that names, proxies and certificates work and fail alike.
 */
#pragma once

#include "net/transport/destination.h"
#include "net/transport/libcurl.h"

struct dial;

/* Runs outside libcurl, so it may destroy the scope. `error` is NULL on success. */
typedef void (*dial_callback)(void *context, const struct error *error);

/* It lives as long as the scope, and `destination` must too. */
NEVER_NULL struct dial *dial_create(struct scope *scope, const struct destination *destination);
/* For further options, and for what libcurl can tell. */
CURL *dial_handle(const struct dial *dial);
void dial_start(struct dial *dial, dial_callback done, void *context);
