/* A job's backlog as a recording. */
#include <stdlib.h>

#include "agent/routes/routes.h"
#include "feed/past.h"

enum {
	/* Each holds a copy of a backlog. */
	RECITALS_LIMIT = 16,
};

struct recital {
	struct agent *agent;
	struct exchange *exchange;
	struct past *past;
};

static void send_slice(void *context)
{
	struct recital *recital = context;
	struct buffer lines = {0};
	bool has_more = past_write(recital->past, &lines);
	exchange_write(recital->exchange, buffer_span(&lines));
	buffer_finish(&lines);
	if (!has_more)
		exchange_end(recital->exchange);
}

static void recital_free(void *context)
{
	struct recital *recital = context;
	recital->agent->recitals--;
	past_destroy(recital->past);
	free(recital);
}

void route_past(struct call *call)
{
	static const struct exchange_callbacks callbacks = {.drained = send_slice,
	                                                    .released = recital_free};
	uint64_t before_ms = 0;
	if (!call_query_number(call, "before", &before_ms))
		return;
	if (call->agent->recitals == RECITALS_LIMIT) {
		reply_error(call->exchange, 503, "busy",
		            "Too many recordings are being read at once");
		return;
	}
	call->agent->recitals++;
	struct recital *recital = xmalloc(sizeof(*recital));
	*recital = (struct recital){call->agent, call->exchange,
	                            past_create(call->task->feed, before_ms)};
	exchange_hold(call->exchange, &callbacks, recital);
	exchange_begin(call->exchange, 200, "application/x-asciicast", EXCHANGE_UNKNOWN_LENGTH);
}
