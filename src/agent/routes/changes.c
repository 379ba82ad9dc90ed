/* An event stream that says when the lists of jobs have changed, so that no client need poll. */
#include <stdlib.h>

#include "agent/routes/routes.h"

enum {
	/* Changes that come faster than this are told as one. */
	PAUSE_MS = 100
};

struct change_stream {
	struct job_follower follower;
	struct exchange *exchange;
	struct server_timer *pause;
	bool is_due;
};

static void send_if_due(void *context)
{
	struct change_stream *stream = context;
	if (!stream->is_due || server_timer_running(stream->pause) ||
	    exchange_congested(stream->exchange))
		return;
	stream->is_due = false;
	exchange_write(stream->exchange, span_of("data: {\"type\":\"jobs\"}\n\n"));
	server_timer_start(stream->pause, PAUSE_MS);
}

static void on_changed(struct job_follower *follower)
{
	struct change_stream *stream = CONTAINER_OF(follower, struct change_stream, follower);
	stream->is_due = true;
	send_if_due(stream);
}

static void on_released(void *context)
{
	struct change_stream *stream = context;
	list_remove(&stream->follower.link);
	server_timer_destroy(stream->pause);
	free(stream);
}

void route_changes(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.drained = send_if_due,
	                                                    .released = on_released};
	struct change_stream *stream = xmalloc(sizeof(*stream));
	*stream = (struct change_stream){
		.follower.changed = on_changed,
		.exchange = call->exchange,
		.pause = server_timer_create(call->agent->server, send_if_due, stream),
	};
	list_append(&call->agent->jobs.followers, &stream->follower.link);
	reply_begin_events(call->exchange);
	exchange_hold(call->exchange, &callbacks, stream);
	on_changed(&stream->follower);
}
