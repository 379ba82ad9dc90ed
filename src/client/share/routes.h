/* All that a relay answers: the page, and with the token, one session. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct exchange;

enum {
	SHARE_TOKEN_SIZE = 41
};

/* What a link gives its holder. */
struct share_grant {
	char token[SHARE_TOKEN_SIZE];
	uint64_t expires_ms; /* since 1970 */
	bool write;
	char name[128]; /* of the session, for the page's heading */
};

struct share_routes {
	struct share_grant grant;
	struct page *page; /* may be NULL */
	struct feed *feed;
	bool closing;
	bool link_down; /* between the relay and the session */
};

/* A server_handler, whose context is a `struct share_routes`. */
void share_routes_handle(void *context, struct exchange *exchange);
