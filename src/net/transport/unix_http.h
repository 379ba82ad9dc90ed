/*
 * One HTTP request to our own agent, over a unix socket. libcurl could make it, but loading that
 * takes longer than all the rest of a call to a local sandbox. Only what the agent speaks is
 * understood: one final reply, which has a length, is chunked, or ends with the connection.
 */
#pragma once

#include "base/buffer.h"
#include "net/transport/destination.h"

struct unix_http;

/* None may destroy the scope. */
struct unix_http_callbacks {
	/* All but the status line, and then an empty one. Returns false to hear no more. */
	bool (*header)(void *context, int status, struct span line);
	bool (*body)(void *context, struct span bytes);
	void (*sent)(void *context, uint64_t length);
	void (*done)(void *context, const struct error *error);
};

/* It lives as long as the scope, and `destination` must too. NULL if there is no server. */
struct unix_http *unix_http_start(struct scope *scope, const struct destination *destination,
                                  const char *method, struct span body,
                                  const struct unix_http_callbacks *callbacks, void *context,
                                  struct error *error);
void unix_http_set_reading(struct unix_http *request, bool reading);
