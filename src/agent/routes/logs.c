/* A process's output as an event stream. */
#include <stdlib.h>

#include "agent/routes/routes.h"
#include "base/clock.h"
#include "feed/subscriber.h"
#include "proto/events.h"

struct log_stream {
	struct exchange *exchange;
	struct feed *feed;
	struct subscriber *subscriber; /* NULL once the reply has ended */
	bool follows;
	bool had_exited; /* when the request came */
	bool pumping;
};

static void send_event(struct log_stream *stream, const struct feed_item *item)
{
	struct log_event event = {
		.output = item->bytes, .exit = item->exit, .time_ms = clock_wall_ms()};
	if (item->kind == FEED_TRUNCATED) {
		event.type = LOG_TRUNCATED;
	} else if (item->kind == FEED_OUTPUT || item->kind == FEED_EXIT) {
		event.type = item->kind == FEED_EXIT ? LOG_END
		             : item->from_stderr     ? LOG_STDERR
		                                     : LOG_STDOUT;
		event.time_ms -= clock_monotonic_ms() - item->time_ms;
		feed_cursor_format(stream->feed, item->position, event.cursor);
	} else {
		return;
	}
	struct buffer text = {0};
	log_event_format(&text, &event);
	exchange_write(stream->exchange, buffer_span(&text));
	buffer_finish(&text);
}

static bool is_last(const struct log_stream *stream, const struct feed_item *item)
{
	return item->kind == FEED_EXIT ||
	       (item->kind == FEED_LIVE && !stream->follows && !stream->had_exited);
}

static void pump(void *context)
{
	struct log_stream *stream = context;
	if (stream->pumping)
		return;
	stream->pumping = true;
	struct feed_item item;
	while (stream->subscriber && !exchange_congested(stream->exchange) &&
	       subscriber_next(stream->subscriber, &item)) {
		send_event(stream, &item);
		if (is_last(stream, &item)) {
			exchange_end(stream->exchange);
			subscriber_detach(stream->subscriber);
			stream->subscriber = NULL;
		}
	}
	stream->pumping = false;
}

static void stream_free(void *context)
{
	struct log_stream *stream = context;
	if (stream->subscriber)
		subscriber_detach(stream->subscriber);
	free(stream);
}

void route_logs(struct route_call *call)
{
	static const struct exchange_callbacks exchange_callbacks = {.drained = pump,
	                                                             .released = stream_free};
	static const struct subscriber_callbacks subscriber_callbacks = {.wake = pump};

	struct feed *feed = call->hosted->feed;
	bool exited = call->hosted->job.exited;
	const char *since = exchange_query(call->exchange, "since");
	struct subscription subscription = {.view = FEED_VIEW_BYTES, .resumes = true};
	struct error error;
	if (since && *since && !feed_cursor_parse(feed, since, &subscription.position, &error)) {
		reply_invalid(call->exchange, error.cause);
		return;
	}
	if (!call_query_flag(call, "replay", true))
		subscription.position = feed_head(feed) + (exited ? 1 : 0);

	reply_begin_events(call->exchange);
	if (subscription.position > feed_head(feed)) {
		exchange_end(call->exchange);
		return;
	}
	struct log_stream *stream = xmalloc(sizeof(*stream));
	*stream = (struct log_stream){
		.exchange = call->exchange,
		.feed = feed,
		.subscriber = subscriber_attach(feed, &subscription, &subscriber_callbacks, stream),
		.follows = call_query_flag(call, "follow", false),
		.had_exited = exited,
	};
	exchange_hold(call->exchange, &exchange_callbacks, stream);
	pump(stream);
}
