/* A job's backlog as a recording. */
#include <stdlib.h>

#include "agent/routes/routes.h"
#include "feed/past.h"

enum {
	/* Each holds a copy of a backlog. */
	PAST_REPLIES_LIMIT = 16,
};

struct past_reply {
	struct agent *agent;
	struct exchange *exchange;
	struct past *past;
};

static void send_slice(void *context)
{
	struct past_reply *reply = context;
	struct buffer lines = {0};
	bool has_more = past_write(reply->past, &lines);
	exchange_write(reply->exchange, buffer_span(&lines));
	buffer_finish(&lines);
	if (!has_more)
		exchange_end(reply->exchange);
}

static void reply_free(void *context)
{
	struct past_reply *reply = context;
	reply->agent->past_replies--;
	past_destroy(reply->past);
	free(reply);
}

void route_past(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.drained = send_slice,
	                                                    .released = reply_free};
	uint64_t before_ms = 0;
	if (!call_query_number(call, "before", &before_ms))
		return;
	if (call->agent->past_replies == PAST_REPLIES_LIMIT) {
		reply_error(call->exchange, 503, "busy",
		            "Too many recordings are being read at once");
		return;
	}
	call->agent->past_replies++;
	struct past_reply *reply = xmalloc(sizeof(*reply));
	*reply = (struct past_reply){call->agent, call->exchange,
	                             past_create(call->hosted->feed, before_ms)};
	exchange_hold(call->exchange, &callbacks, reply);
	exchange_begin(call->exchange, 200, "application/x-asciicast", EXCHANGE_UNKNOWN_LENGTH);
}
