/* The head of a request, copied out of libwebsockets. */
#pragma once

#include <stdint.h>

#include "base/strv.h"

struct lws;

struct request_head {
	const char *method;
	char *path;
	struct strv query;   /* NAME=VALUE */
	struct strv headers; /* values that were asked for */
	uint64_t body_length;
	bool expects_continue;
	bool last_on_connection;
	/* Set if no handler should see this request. */
	int refusal_status;
	const char *refusal;
};

void request_head_read(struct request_head *head, struct lws *wsi);
void request_head_finish(struct request_head *head);
const char *request_head_query(const struct request_head *head, const char *name);
/* The result lasts as long as `head`. */
const char *request_head_header(struct request_head *head, struct lws *wsi, const char *name);
