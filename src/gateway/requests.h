/*
 * Reads the HTTP/1 requests that a sandbox sends on one connection, and writes them anew: with
 * secrets in their headers, or in the form that a proxy takes. Bodies stream through. No I/O.
 *
 * The host must agree with us on where each request ends, or it could take headers that hold a
 * secret for a body, and store or show them. So the framing is ours, and what is odd is refused.
 */
#pragma once

#include "gateway/outside/proxy.h"
#include "gateway/secrets/placeholder.h"

struct request_rules {
	const char *host; /* that every request must name */
	int port;
	const struct substitution *secrets;
	size_t secret_count;
	const struct proxy *proxy; /* NULL unless the requests go to one */
};

struct request_rewriter;

/* What `rules` points to is borrowed. */
NEVER_NULL struct request_rewriter *request_rewriter_create(const struct request_rules *rules);
void request_rewriter_destroy(struct request_rewriter *rewriter);
/* Adds to `out` what may be sent on. After ERROR_DENIED the connection must end. */
bool request_rewriter_feed(struct request_rewriter *rewriter, struct span bytes, struct buffer *out,
                           struct error *error);
