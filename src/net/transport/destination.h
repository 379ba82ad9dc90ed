/* An origin and a path, checked and taken apart for one request. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"
#include "loop/scope.h"
#include "net/transport/origin.h"

struct destination {
	const char *url;       /* whole, with http or https for its scheme */
	const char *authority; /* host[:port] */
	const char *target;    /* path and query */
	const char *label;     /* what messages call the server */
	const char *ca_file;
	const char *socket_path; /* short enough to dial; NULL for TCP */
	bool loopback;
	struct strv headers; /* the key's too */
};

/* It lives as long as the scope. NULL if the URL, key or a header cannot be sent. */
struct destination *destination_create(struct scope *scope, const struct origin *origin,
                                       const char *path, const char *const *headers,
                                       struct error *error);

/* A non-blocking connection to `socket_path`, or -1. */
int destination_connect(const struct destination *destination, struct error *error);

/* Whether the request states a length, if only 0. */
bool http_method_has_body(const char *method, struct span body);
/* The wait that a Retry-After value asks for. 0 for NULL, nonsense or a date in the past. */
uint64_t retry_after_parse(const char *value);
