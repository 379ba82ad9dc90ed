#include "backend/wire/links.h"
#include "backend/wire/sandbox_api.h"
#include "proto/events.h"

struct log_link {
	struct pending_request *exchange; /* NULL once the reply is over */
	struct event_reader reader;
	struct buffer storage;
	bool gap_pending;
};

/* `truncated` has no cursor: told before what follows it, a cut would tell it twice. */
static bool flush_gap(struct link *link)
{
	struct log_link *stream = link->connection;
	if (!stream->gap_pending)
		return true;
	stream->gap_pending = false;
	return link_emit(link, &(struct link_event){.kind = LINK_GAP});
}

/* Returns whether the link is still open. */
static bool deliver(struct link *link, const struct log_event *event)
{
	struct log_link *stream = link->connection;
	struct link_event output = {
		.kind = LINK_OUTPUT,
		.resume = event->cursor[0] ? event->cursor : NULL,
		.bytes = event->output,
		.is_stderr = event->type == LOG_STDERR,
		.time_ms = event->time_ms,
	};
	switch (event->type) {
	case LOG_STDOUT:
	case LOG_STDERR:
		return flush_gap(link) && link_emit(link, &output);
	case LOG_TRUNCATED:
		stream->gap_pending = true;
		return true;
	case LOG_END:
		if (flush_gap(link) &&
		    link_emit(link, &(struct link_event){.kind = LINK_EXIT, .exit = event->exit}))
			link_end(link, LINK_FINISHED, NULL);
		return false;
	default:
		return true;
	}
}

static void fail_bad_reply(struct link *link)
{
	struct error error;
	error_set(&error, ERROR_PROTOCOL, "the server sent process output that makes no sense");
	link_end(link, LINK_FAILED, &error);
}

static void on_data(struct call *call, struct span bytes)
{
	struct link *link = call->link;
	struct log_link *stream = link->connection;
	for (;;) {
		struct stream_event raw;
		enum stream_result result = event_reader_next(&stream->reader, &bytes, &raw);
		if (result == STREAM_NEEDS_MORE)
			return;

		/* The link's owner may close it, and go on reading the bytes. */
		struct buffer storage = stream->storage;
		stream->storage = (struct buffer){0};
		struct log_event event;
		bool open = result == STREAM_ITEM && log_event_parse(raw.data, &storage, &event);
		if (open)
			open = deliver(link, &event);
		else
			fail_bad_reply(link);
		if (!open) {
			buffer_finish(&storage);
			return;
		}
		stream->storage = storage;
	}
}

static void on_head(struct call *call)
{
	link_emit(call->link, &(struct link_event){.kind = LINK_READY});
}

static void on_reply_over(struct call *call, const struct reply *reply)
{
	struct link *link = call->link;
	struct log_link *stream = link->connection;
	stream->exchange = NULL;
	if (reply->status == 404)
		api_end_job_missing(call);
	else if (reply->error)
		call_end(call, reply->error);
	else if (!link->options.until_now)
		call_fail(call, ERROR_NETWORK, "the process's output broke off");
	else if (flush_gap(link))
		link_end(link, LINK_FINISHED, NULL);
}

static void open_stream(struct link *link)
{
	struct call *call = link->call;
	const struct link_options *options = &link->options;
	const char *query = route_format(
		call, "/logs?replay=true&follow=%s%s%s", options->until_now ? "false" : "true",
		options->resume ? "&since=" : "",
		options->resume ? route_escape(call, options->resume) : "");
	struct request request = {
		.route = route_of_job(call, query),
		.may_fail = true,
		.may_be_silent = !options->until_now,
		.head = on_head,
		.data = on_data,
	};
	struct log_link *stream = scope_alloc(link->scope, sizeof(*stream));
	link->connection = stream;
	stream->exchange = request_send(call, &request, on_reply_over);
}

static void close_stream(struct link *link)
{
	struct log_link *stream = link->connection;
	event_reader_finish(&stream->reader);
	buffer_finish(&stream->storage);
}

static void pause_stream(struct link *link, bool paused)
{
	struct log_link *stream = link->connection;
	if (stream->exchange)
		request_pause(stream->exchange, paused);
}

const struct link_operations log_link_operations = {
	.open = open_stream,
	.close = close_stream,
	.pause = pause_stream,
};
