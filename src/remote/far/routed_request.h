/* One request that has come over the link, and the ways to answer it in place of an agent. */
#pragma once

#include "proto/json.h"
#include "remote/mux.h"

struct routed_request {
	struct mux_channel *channel;
	struct scope *scope;  /* the channel's */
	const char *line;     /* its first */
	const char *sandbox;  /* NULL for a call on src/local */
	const char *endpoint; /* the value of ENDPOINT_HEADER */
	bool starts;
	void *state; /* its handler's */
};

/* NULL until its head has come and, for a call, all of its `body`. */
struct routed_request *routed_request_parse(struct mux_channel *channel, struct span *body);

/* Call one of these, once. The first takes over `body`. */
void routed_request_reply(struct routed_request *request, json_t *body);
void routed_request_reply_bytes(struct routed_request *request, struct span body);
void routed_request_fail(struct routed_request *request, const struct error *cause);

/* `text` from src/local, naming the user's endpoint where it says "@local". Freed with it. */
const char *routed_request_reword(struct routed_request *request, const char *text);
