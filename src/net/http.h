/*
 * HTTP requests. A reply of any status is a result, redirects included. An error means that no
 * whole reply came: ERROR_NETWORK, ERROR_TLS, ERROR_TIMEOUT, ERROR_LIMIT, ERROR_PROTOCOL, or
 * ERROR_USAGE for a URL or header that cannot be sent. A POST is never sent twice.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"
#include "net/transport/origin.h"

#define HTTP_NEVER UINT64_MAX

struct http_request {
	const struct origin *origin;
	const char *method;         /* NULL means GET. Not HEAD. */
	const char *path;           /* with its query, already encoded; added to the origin's URL */
	const char *const *headers; /* "Name: value", ending with NULL; may be NULL */
	const char *content_type;   /* of the body; may be NULL */
	struct span body;
	size_t reply_limit;  /* for a body that is held whole; 0 means 16 MiB */
	uint64_t timeout_ms; /* for the whole request; 0 means none */
	/* With no byte moving either way, pauses apart; 0 means 60 s, and HTTP_NEVER no limit. */
	uint64_t stall_ms;
	/* How much of the body has left so far. May be NULL. */
	void (*progress)(void *context, uint64_t sent);
};

struct http_reply {
	int status;
	const char *const *headers; /* "Name: value", ending with NULL */
	struct span body;           /* followed by a NUL */
	uint64_t retry_after_ms;    /* from Retry-After, in either form; 0 without one */
};

/* The value of the first header of that name, in any letter case, or NULL. */
const char *http_reply_header(const struct http_reply *reply, const char *name);

typedef void (*http_callback)(void *context, const struct error *error,
                              const struct http_reply *reply);

/* Collects the whole reply. */
void http_fetch(struct scope *scope, const struct http_request *request, http_callback done,
                void *context);

/* A reply that is handed over as it arrives. */
struct http_stream;

/* Only a 2xx reply is streamed. Any other goes whole to `done`, as from http_fetch. */
struct http_stream_callbacks {
	/* The status and headers, before any data. May be NULL. */
	void (*head)(void *context, const struct http_reply *reply);
	void (*data)(void *context, struct span bytes);
	/* Once, and last: the stream is gone when it returns. A reply cut short is an error. */
	http_callback done;
};

NEVER_NULL struct http_stream *http_stream_open(struct scope *scope,
                                                const struct http_request *request,
                                                const struct http_stream_callbacks *callbacks,
                                                void *context);
/* No callback runs while it is paused, and the server is held back. */
void http_stream_pause(struct http_stream *stream);
void http_stream_resume(struct http_stream *stream);
