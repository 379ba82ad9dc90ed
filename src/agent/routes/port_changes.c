/*
 * An event stream that says when the listening sockets have changed. The kernel has no event for
 * that, so we look, but a look costs far less here than a client's request for the list does.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/jobs/sockets.h"
#include "agent/routes/routes.h"

enum {
	/* The pause between looks starts short when a job does something, and then doubles. */
	SHORTEST_PAUSE_MS = 500,
	LONGEST_PAUSE_MS = 4000,
};

struct port_stream {
	struct job_follower follower;
	struct job_table *jobs;
	struct exchange *exchange;
	struct server_timer *timer;
	uint64_t pause_ms;
	uint64_t traffic; /* of the jobs, at the last look */
	uint64_t digest;  /* of the sockets, when the client was last told */
};

static void tell(struct port_stream *stream, uint64_t digest)
{
	stream->digest = digest;
	exchange_write(stream->exchange, span_of("data: {\"type\":\"ports\"}\n\n"));
}

static void look_in(struct port_stream *stream, uint64_t pause_ms)
{
	stream->pause_ms = pause_ms;
	server_timer_start(stream->timer, pause_ms);
}

static void look(void *context)
{
	struct port_stream *stream = context;
	uint64_t traffic = job_table_traffic(stream->jobs), digest;
	look_in(stream, traffic != stream->traffic ? SHORTEST_PAUSE_MS
	                                           : MIN(2 * stream->pause_ms, LONGEST_PAUSE_MS));
	stream->traffic = traffic;
	if (sockets_digest_listening(&digest) && digest != stream->digest &&
	    !exchange_congested(stream->exchange))
		tell(stream, digest);
}

static void on_jobs_changed(struct job_follower *follower)
{
	struct port_stream *stream = CONTAINER_OF(follower, struct port_stream, follower);
	if (stream->pause_ms > SHORTEST_PAUSE_MS)
		look_in(stream, SHORTEST_PAUSE_MS);
}

static void on_released(void *context)
{
	struct port_stream *stream = context;
	list_remove(&stream->follower.link);
	server_timer_destroy(stream->timer);
	free(stream);
}

void route_port_changes(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = on_released};
	uint64_t digest;
	if (!sockets_digest_listening(&digest)) {
		reply_errno(call->exchange, ENOSYS, "watch", "the listening sockets");
		return;
	}
	struct port_stream *stream = xmalloc(sizeof(*stream));
	*stream = (struct port_stream){
		.follower.changed = on_jobs_changed,
		.jobs = &call->agent->jobs,
		.exchange = call->exchange,
		.timer = server_timer_create(call->agent->server, look, stream),
	};
	list_append(&stream->jobs->followers, &stream->follower.link);
	reply_begin_events(call->exchange);
	exchange_hold(call->exchange, &callbacks, stream);
	look_in(stream, SHORTEST_PAUSE_MS);
	tell(stream, digest);
}
