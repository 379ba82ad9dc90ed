/* A stream of server-sent events, which must read the same however it is cut. */
#include "harness.h"
#include "proto/events.h"

static void describe(const struct stream_event *event, struct buffer *out)
{
	struct buffer storage = {0};
	struct log_event log;
	buffer_printf(out, "%s:%zu:", event->name, event->data.length);
	buffer_append_span(out, event->data);
	if (log_event_parse(event->data, &storage, &log) && log.type != LOG_UNKNOWN)
		log_event_format(out, &log);
	buffer_finish(&storage);
}

static void read_stream(struct span input, size_t piece_length, struct buffer *out)
{
	struct event_reader reader = {0};
	for (; input.length > 0; input = span_after(input, piece_length)) {
		struct span piece = span_first(input, piece_length);
		for (struct stream_event event;
		     event_reader_next(&reader, &piece, &event) == STREAM_ITEM;)
			describe(&event, out);
	}
	event_reader_finish(&reader);
}

void fuzz_events(struct span input)
{
	struct buffer whole = {0};
	struct buffer cut = {0};
	read_stream(input, input.length, &whole);
	read_stream(input, 1 + input.length % 3, &cut);
	CHECK(same_bytes(&whole, &cut));
	buffer_finish(&whole);
	buffer_finish(&cut);
}
