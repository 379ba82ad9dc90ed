#include "server/feed_socket.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "feed/subscriber.h"
#include "proto/lz4_message.h"
#include "server/channel.h"
#include "server/events.h"

enum {
	MESSAGE_LIMIT = 16 * 1024 * 1024,
	/* Many viewers are served at once, and each keeps to the stream's window for input. */
	VIEWER_MESSAGE_LIMIT = 512 * 1024,
	ACK_DELAY_MS = 100,
	ACK_EVERY = 32 * 1024,
	/* After `exit`, for the `leave` which confirms that all of the output has arrived. */
	LEAVE_WAIT_MS = 1000,
};

struct feed_socket {
	struct channel *channel;
	struct feed *feed;
	struct subscriber *subscriber;
	bool stream;
	bool packed;
	bool read_only;
	bool pumping;

	char *asked_cursor; /* stock: echoed in `ready` */
	bool past_exit;     /* stock: the cursor is that of the `exit` frame */

	bool on_stderr;
	bool has_acknowledged;
	uint64_t input_acknowledged;
	struct server_timer *ack_timer;
	struct server_timer *close_timer;
};

static void socket_free(struct feed_socket *socket)
{
	if (socket->subscriber)
		subscriber_detach(socket->subscriber);
	server_timer_destroy(socket->ack_timer);
	server_timer_destroy(socket->close_timer);
	free(socket->asked_cursor);
	free(socket);
}

static void send_frame(struct feed_socket *socket, const struct frame *frame)
{
	struct buffer text = {0};
	frame_format(&text, frame);
	channel_send(socket->channel, CHANNEL_TEXT, buffer_span(&text));
	buffer_finish(&text);
}

static void send_text(struct feed_socket *socket, enum frame_type type, const char *message)
{
	struct frame frame = {.type = type};
	snprintf(frame.message, sizeof(frame.message), "%s", message);
	send_frame(socket, &frame);
}

static void send_stock_item(struct feed_socket *socket, const struct feed_item *item)
{
	struct frame frame = {.byte_length = item->bytes.length, .exit = item->exit};
	if (item->kind == FEED_READY) {
		frame.type = FRAME_READY;
		snprintf(frame.cursor, sizeof(frame.cursor), "%s", socket->asked_cursor);
	} else if (item->kind == FEED_TRUNCATED) {
		frame.type = FRAME_TRUNCATED;
	} else if (item->kind == FEED_OUTPUT || (item->kind == FEED_EXIT && !socket->past_exit)) {
		frame.type = item->kind == FEED_OUTPUT ? FRAME_CHUNK : FRAME_EXIT;
		feed_cursor_format(socket->feed, item->position, frame.cursor);
	} else {
		return;
	}
	send_frame(socket, &frame);
	if (item->kind == FEED_OUTPUT)
		channel_send(socket->channel, CHANNEL_BINARY, item->bytes);
}

static void send_stream_item(struct feed_socket *socket, const struct feed_item *item)
{
	static const enum frame_type frame_types[] = {
		[FEED_READY] = FRAME_READY, [FEED_SIZE] = FRAME_SIZE,
		[FEED_SKIP] = FRAME_SKIP,   [FEED_SCREEN] = FRAME_SCREEN,
		[FEED_LIVE] = FRAME_LIVE,   [FEED_TRUNCATED] = FRAME_TRUNCATED,
		[FEED_EXIT] = FRAME_EXIT,   [FEED_VIEWERS] = FRAME_VIEWERS,
	};
	if (item->kind == FEED_WRITER) {
		send_text(socket, FRAME_WRITER, item->bytes.data);
		return;
	}
	if (item->kind == FEED_OUTPUT && item->from_stderr != socket->on_stderr) {
		socket->on_stderr = item->from_stderr;
		send_frame(socket,
		           &(struct frame){.type = FRAME_SOURCE, .from_stderr = item->from_stderr});
	}
	if (item->kind == FEED_OUTPUT || item->kind == FEED_SCREEN_PIECE) {
		char room[LZ4_MESSAGE_MAX_LENGTH];
		channel_send(socket->channel, CHANNEL_BINARY,
		             socket->packed ? lz4_encode(item->bytes, room) : item->bytes);
		return;
	}
	send_frame(socket, &(struct frame){
				   .type = frame_types[item->kind],
				   .stream = true,
				   .packed = socket->packed,
				   .read_only = socket->read_only,
				   .position = item->position,
				   .input = socket->input_acknowledged,
				   .cols = item->cols,
				   .rows = item->rows,
				   .byte_length = item->length,
				   .gap = item->gap,
				   .viewers = item->viewers,
				   .exit = item->exit,
			   });
}

static uint64_t input_to_acknowledge(const struct feed_socket *socket)
{
	if (!socket->stream || feed_input_pressure(socket->feed) != INPUT_FLOWING)
		return 0;
	return subscriber_input_count(socket->subscriber) - socket->input_acknowledged;
}

static void acknowledge_input(void *context)
{
	struct feed_socket *socket = context;
	server_timer_stop(socket->ack_timer);
	uint64_t count = input_to_acknowledge(socket);
	if (count == 0)
		return;
	socket->input_acknowledged += count;
	socket->has_acknowledged = true;
	send_frame(socket, &(struct frame){.type = FRAME_ACK, .input = socket->input_acknowledged});
}

static void regulate_input(struct feed_socket *socket)
{
	channel_pause(socket->channel, feed_input_pressure(socket->feed) == INPUT_FULL);
	uint64_t count = input_to_acknowledge(socket);
	/* A script that types once waits for this. A typist's echo should not wait behind it. */
	if (count >= ACK_EVERY || (count > 0 && !socket->has_acknowledged))
		acknowledge_input(socket);
	else if (count > 0 && !server_timer_running(socket->ack_timer))
		server_timer_start(socket->ack_timer, ACK_DELAY_MS);
}

static void close_after_exit(void *context)
{
	struct feed_socket *socket = context;
	channel_close(socket->channel, CHANNEL_CLOSE_NORMAL,
	              socket->past_exit ? "Terminal output complete" : "Terminal exited");
	socket_free(socket);
}

/* May free the socket once the exit is sent. */
static void pump(void *context)
{
	struct feed_socket *socket = context;
	/* Pulling an item can set the job's input moving, which wakes us again. */
	if (socket->pumping)
		return;
	socket->pumping = true;
	struct feed_item item;
	while (!channel_congested(socket->channel) && subscriber_next(socket->subscriber, &item)) {
		if (item.kind == FEED_EXIT)
			acknowledge_input(socket);
		(socket->stream ? send_stream_item : send_stock_item)(socket, &item);
		if (item.kind == FEED_EXIT && subscriber_may_return(socket->subscriber)) {
			server_timer_start(socket->close_timer, LEAVE_WAIT_MS);
		} else if (item.kind == FEED_EXIT) {
			close_after_exit(socket);
			return;
		}
	}
	socket->pumping = false;
	regulate_input(socket);
}

static bool obey_stream_frame(struct feed_socket *socket, const struct frame *frame)
{
	if (frame->type == FRAME_ACK && frame->window > 0)
		subscriber_acknowledge(socket->subscriber, frame->position, frame->window);
	else if (frame->type == FRAME_COLORS)
		subscriber_set_colors(socket->subscriber, &frame->colors);
	else if (frame->type == FRAME_EOF)
		subscriber_end_input(socket->subscriber);
	else if (frame->type == FRAME_VIEWERS)
		subscriber_report_viewers(socket->subscriber, frame->viewers);
	else if (frame->type == FRAME_LEAVE)
		subscriber_leave(socket->subscriber);
	else
		return frame->type == FRAME_UNKNOWN;
	return true;
}

static bool obey_frame(struct feed_socket *socket, const struct frame *frame)
{
	if (frame->type == FRAME_RESIZE)
		subscriber_resize(socket->subscriber, frame->cols, frame->rows);
	else if (frame->type == FRAME_INTERRUPT)
		subscriber_interrupt(socket->subscriber);
	else if (frame->type == FRAME_TERMINATE)
		subscriber_terminate(socket->subscriber);
	else
		return socket->stream && obey_stream_frame(socket, frame);
	return true;
}

static void on_message(void *context, enum channel_message kind, struct span bytes)
{
	struct feed_socket *socket = context;
	struct frame frame;
	if (kind == CHANNEL_BINARY) {
		subscriber_type(socket->subscriber, bytes);
		regulate_input(socket);
	} else if (!frame_parse(bytes, &frame) || !obey_frame(socket, &frame)) {
		/* This also answers a probe: see doc/protocol.md. */
		send_frame(socket, &(struct frame){.type = FRAME_ERROR,
		                                   .message = "Invalid control message",
		                                   .relay_ms = feed_relay_ms(socket->feed)});
	}
}

static void on_closed(void *context, bool by_peer)
{
	struct feed_socket *socket = context;
	if (by_peer)
		subscriber_leave(socket->subscriber);
	socket_free(socket);
}

static void on_dismissed(void *context, bool evicted)
{
	struct feed_socket *socket = context;
	if (evicted)
		channel_close(socket->channel, CHANNEL_CLOSE_POLICY, "Access has ended");
	else
		channel_close(socket->channel, CHANNEL_CLOSE_GOING_AWAY, "Replaced or interrupted");
	socket->subscriber = NULL;
	socket_free(socket);
}

static const struct channel_callbacks channel_callbacks = {on_message, pump, on_closed};
static const struct subscriber_callbacks subscriber_callbacks = {pump, on_dismissed};

static bool read_flag(struct exchange *exchange, const char *name)
{
	return text_equals(exchange_query(exchange, name), "1");
}

/* Leaves `number` as it is if the parameter is absent. */
static bool read_number(struct exchange *exchange, const char *name, uint64_t min, uint64_t max,
                        uint64_t *number, struct error *error)
{
	const char *text = exchange_query(exchange, name);
	if (!text || (parse_number(span_of(text), max, number) && *number >= min))
		return true;
	return error_set(error, ERROR_USAGE, "%s must be a %s integer", name,
	                 min > 0 ? "positive" : "non-negative");
}

static bool read_stream_query(struct exchange *exchange, struct subscription *subscription,
                              struct error *error)
{
	const char *view = exchange_query(exchange, "view");
	uint64_t history = INT_MAX;
	*subscription = (struct subscription){
		.client = exchange_query(exchange, "client"),
		.view = text_equals(view, "raw") ? FEED_VIEW_RAW : FEED_VIEW_SCREEN,
		.resumes = exchange_query(exchange, "position") != NULL,
		.answers = read_flag(exchange, "answers"),
		.acknowledges = true,
	};
	if (view && !text_equals(view, "raw") && !text_equals(view, "screen"))
		return error_set(error, ERROR_USAGE, "view must be screen or raw");
	if (subscription->client && strlen(subscription->client) > CLIENT_ID_MAX_LENGTH)
		return error_set(error, ERROR_USAGE, "client must have at most %d bytes",
		                 CLIENT_ID_MAX_LENGTH);
	if (!read_number(exchange, "position", 0, INT64_MAX, &subscription->position, error) ||
	    !read_number(exchange, "start", 0, INT64_MAX, &subscription->start, error) ||
	    !read_number(exchange, "history", 0, INT_MAX, &history, error))
		return false;
	subscription->history = (int)history;
	return true;
}

static bool find_start(struct feed_socket *socket, struct subscription *subscription,
                       struct error *error)
{
	uint64_t head = feed_head(socket->feed);
	if (socket->stream)
		return subscription->position <= head ||
		       error_set(error, ERROR_USAGE, "The cursor is from the future");
	subscription->resumes = socket->asked_cursor[0] != '\0';
	if (subscription->resumes &&
	    !feed_cursor_parse(socket->feed, socket->asked_cursor, &subscription->position, error))
		return false;
	socket->past_exit = subscription->position > head;
	if (socket->past_exit)
		subscription->position = head;
	return true;
}

/* Returns NULL if the client has been turned away over the socket. */
static struct feed_socket *accept_socket(struct exchange *exchange, struct feed *feed,
                                         struct subscription *subscription)
{
	const char *cursor = exchange_query(exchange, "cursor");
	size_t limit = subscription->viewer ? VIEWER_MESSAGE_LIMIT : MESSAGE_LIMIT;
	struct feed_socket *socket = xmalloc(sizeof(*socket));
	*socket = (struct feed_socket){
		.channel = channel_accept(exchange, limit, &channel_callbacks, socket),
		.feed = feed,
		.stream = subscription->acknowledges,
		.packed = read_flag(exchange, "lz4"),
		.read_only = subscription->read_only,
		.asked_cursor = xstrdup(cursor ? cursor : ""),
		.ack_timer =
			server_timer_create(exchange_server(exchange), acknowledge_input, socket),
		.close_timer =
			server_timer_create(exchange_server(exchange), close_after_exit, socket),
	};
	channel_set_goodbye(socket->channel, "{\"type\":\"leave\"}");
	struct error refusal;
	if (!find_start(socket, subscription, &refusal)) {
		send_text(socket, FRAME_ERROR, refusal.cause);
		channel_close(socket->channel, CHANNEL_CLOSE_FAILED, refusal.cause);
		socket_free(socket);
		return NULL;
	}
	socket->subscriber = subscriber_attach(feed, subscription, &subscriber_callbacks, socket);
	socket->input_acknowledged = subscriber_input_count(socket->subscriber);

	/* It is queued now, so that no answer to what the client sends early can overtake it. */
	struct feed_item ready;
	subscriber_next(socket->subscriber, &ready);
	(socket->stream ? send_stream_item : send_stock_item)(socket, &ready);
	return socket;
}

bool feed_socket_open(struct exchange *exchange, struct feed *feed, struct error *error)
{
	struct subscription subscription = {.view = FEED_VIEW_BYTES, .answers = true};
	uint64_t cols = 0, rows = 0;
	if (!read_number(exchange, "cols", 1, UINT16_MAX, &cols, error) ||
	    !read_number(exchange, "rows", 1, UINT16_MAX, &rows, error) ||
	    (read_flag(exchange, "stream") && !read_stream_query(exchange, &subscription, error)))
		return false;
	subscription.read_only = read_flag(exchange, "readonly");
	subscription.viewer = read_flag(exchange, "viewer");
	struct feed_socket *socket = accept_socket(exchange, feed, &subscription);
	if (socket && cols > 0 && rows > 0)
		subscriber_resize(socket->subscriber, (int)cols, (int)rows);
	return true;
}

bool feed_socket_open_viewer(struct exchange *exchange, struct feed *feed, bool may_type,
                             struct error *error)
{
	struct subscription subscription;
	if (!read_stream_query(exchange, &subscription, error))
		return false;
	subscription.view = FEED_VIEW_SCREEN;
	subscription.viewer = true;
	subscription.read_only = !may_type || read_flag(exchange, "readonly");
	accept_socket(exchange, feed, &subscription);
	return true;
}
