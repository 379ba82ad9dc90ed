#include "server/channel.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/internal.h"
#include "server/read_guard.h"

enum {
	QUEUE_LIMIT = 8 * 1024 * 1024,
	CLOSE_REASON_SIZE = 124,
	CLOSE_WAIT_SECONDS = 60,
	/* Room for all the input that a client may have on its way, and its last message. */
	LAST_READ_SIZE = 512 * 1024,
	PAUSED_KEEP_ALIVE_MS = 60 * 1000,
};

struct queued_message {
	enum channel_message kind;
	size_t length;
};

struct channel {
	struct server_connection *connection;
	const struct channel_callbacks *callbacks; /* NULL once the owner has let go */
	void *context;
	bool established;
	const char *goodbye; /* or NULL */
	bool said_goodbye;

	size_t message_limit;
	struct buffer incoming;
	struct server_timer *keep_alive; /* runs while reading is paused */

	/* libwebsockets corrupts the framing if given a message while it holds part of another. */
	struct buffer queue;
	struct read_guard *guard;

	int close_code; /* 0 until channel_close */
	bool close_sent;
	char close_reason[CLOSE_REASON_SIZE];
};

/* While we do not read we cannot see pongs, and the peer must not be dropped for that. */
static void keep_peer_alive(void *context)
{
	struct channel *channel = context;
	lws_validity_confirmed(channel->connection->wsi);
	server_timer_start(channel->keep_alive, PAUSED_KEEP_ALIVE_MS);
}

struct channel *channel_accept(struct exchange *exchange, size_t message_limit,
                               const struct channel_callbacks *callbacks, void *context)
{
	struct channel *channel = xcalloc(1, sizeof(*channel));
	channel->connection = exchange_connection(exchange);
	channel->connection->channel = channel;
	channel->connection->server->channel_count++;
	channel->callbacks = callbacks;
	channel->context = context;
	channel->message_limit = message_limit;
	channel->keep_alive =
		server_timer_create(channel->connection->server, keep_peer_alive, channel);
	channel->guard = read_guard_create(channel->connection);
	return channel;
}

void channel_set_goodbye(struct channel *channel, const char *text)
{
	channel->goodbye = text;
}

/* A short text frame from a client: two bytes of header, four of mask, and the masked text. */
static bool starts_with_frame(struct span bytes, struct span text)
{
	const unsigned char *frame = (const unsigned char *)bytes.data;
	bool matches = bytes.length >= 6 + text.length && frame[0] == 0x81 &&
	               frame[1] == (0x80 | text.length);
	for (size_t i = 0; matches && i < text.length; i++)
		matches = (frame[6 + i] ^ frame[2 + i % 4]) == (unsigned char)text.data[i];
	return matches;
}

/* Once a write has failed, libwebsockets parses no more, though the peer's last words are there. */
static void look_for_goodbye(struct channel *channel)
{
	if (!channel->goodbye || !channel->callbacks || channel->said_goodbye)
		return;
	struct lws *wsi = channel->connection->wsi;
	SSL *tls = lws_get_ssl(wsi);
	char *unread = xmalloc(LAST_READ_SIZE);
	size_t length = 0;
	for (ssize_t count = 1; count > 0 && length < LAST_READ_SIZE;) {
		size_t room = LAST_READ_SIZE - length;
		count = tls ? SSL_read(tls, unread + length, (int)room)
		            : read(lws_get_socket_fd(wsi), unread + length, room);
		length += count > 0 ? (size_t)count : 0;
	}
	if (tls)
		ERR_clear_error();
	struct span goodbye = span_of(channel->goodbye);
	for (size_t at = 0; at < length; at++)
		channel->said_goodbye |=
			starts_with_frame((struct span){unread + at, length - at}, goodbye);
	free(unread);
}

static void notify_closed(struct channel *channel, bool by_peer)
{
	const struct channel_callbacks *callbacks = channel->callbacks;
	channel->callbacks = NULL;
	if (callbacks)
		callbacks->closed(channel->context, by_peer);
}

void channel_release(struct channel *channel, bool by_peer)
{
	if (!by_peer)
		look_for_goodbye(channel);
	notify_closed(channel, by_peer || channel->said_goodbye);
	channel->connection->channel = NULL;
	channel->connection->server->channel_count--;
	server_timer_destroy(channel->keep_alive);
	read_guard_destroy(channel->guard);
	buffer_finish(&channel->incoming);
	buffer_finish(&channel->queue);
	free(channel);
}

static void begin_closing(struct channel *channel, int code, const char *reason)
{
	channel->close_code = code;
	snprintf(channel->close_reason, sizeof(channel->close_reason), "%s", reason);
	if (channel->connection->dropped)
		return;
	channel_pause(channel, false);
	if (channel->established)
		lws_callback_on_writable(channel->connection->wsi);
}

void channel_close(struct channel *channel, int code, const char *reason)
{
	channel->callbacks = NULL;
	begin_closing(channel, code, reason);
}

static bool socket_has_room(const struct channel *channel)
{
	return channel->established && !channel->connection->dropped &&
	       !lws_partial_buffered(channel->connection->wsi);
}

bool channel_congested(const struct channel *channel)
{
	return channel->queue.length > 0 || !socket_has_room(channel);
}

static void write_message(struct channel *channel, enum channel_message kind, struct span bytes)
{
	struct buffer *outgoing = &channel->connection->server->outgoing;
	buffer_truncate(outgoing, 0);
	buffer_reserve(outgoing, LWS_PRE);
	buffer_commit(outgoing, LWS_PRE);
	buffer_append_span(outgoing, bytes);
	if (lws_write(channel->connection->wsi, (unsigned char *)outgoing->data + LWS_PRE,
	              outgoing->length - LWS_PRE,
	              kind == CHANNEL_TEXT ? LWS_WRITE_TEXT : LWS_WRITE_BINARY) < 0) {
		look_for_goodbye(channel);
		server_connection_drop(channel->connection);
	}
	read_guard_update(channel->guard);
}

void channel_send(struct channel *channel, enum channel_message kind, struct span bytes)
{
	if (channel->connection->dropped)
		return;
	if (!channel_congested(channel)) {
		write_message(channel, kind, bytes);
	} else if (channel->queue.length > QUEUE_LIMIT) {
		server_connection_drop(channel->connection);
	} else {
		struct queued_message message = {kind, bytes.length};
		buffer_append(&channel->queue, &message, sizeof(message));
		buffer_append_span(&channel->queue, bytes);
	}
}

void channel_pause(struct channel *channel, bool paused)
{
	if (paused == server_timer_running(channel->keep_alive) || channel->connection->dropped)
		return;
	read_guard_pause(channel->guard, paused);
	if (paused)
		keep_peer_alive(channel);
	else
		server_timer_stop(channel->keep_alive);
}

int channel_on_established(struct channel *channel)
{
	channel->established = true;
	lws_callback_on_writable(channel->connection->wsi);
	return 0;
}

int channel_on_receive(struct channel *channel, struct span bytes)
{
	struct lws *wsi = channel->connection->wsi;
	if (!channel->callbacks)
		return 0;
	if (channel->incoming.length + bytes.length > channel->message_limit) {
		notify_closed(channel, false);
		begin_closing(channel, CHANNEL_CLOSE_TOO_BIG, "Message too big");
		return 0;
	}
	bool whole = lws_is_final_fragment(wsi) && lws_remaining_packet_payload(wsi) == 0;
	if (!whole || channel->incoming.length > 0) {
		buffer_append_span(&channel->incoming, bytes);
		bytes = buffer_span(&channel->incoming);
	}
	if (whole) {
		/* A client that probes needs no pings, each of which would wake both sides again.
		 */
		if (!lws_frame_is_binary(wsi))
			lws_validity_confirmed(wsi);
		channel->callbacks->message(
			channel->context, lws_frame_is_binary(wsi) ? CHANNEL_BINARY : CHANNEL_TEXT,
			bytes);
		buffer_finish(&channel->incoming);
		read_guard_note_message(channel->guard);
	}
	return 0;
}

static void flush_queue(struct channel *channel)
{
	while (channel->queue.length > 0 && socket_has_room(channel)) {
		struct queued_message message;
		memcpy(&message, channel->queue.data, sizeof(message));
		struct span bytes = {channel->queue.data + sizeof(message), message.length};
		write_message(channel, message.kind, bytes);
		buffer_consume(&channel->queue, sizeof(message) + message.length);
	}
	if (channel->queue.length == 0)
		buffer_finish(&channel->queue);
}

/* libwebsockets calls again by itself whenever it has got rid of a message that did not fit. */
int channel_on_writable(struct channel *channel)
{
	read_guard_update(channel->guard);
	if (channel->close_sent) {
		/* Hanging up before the peer's close frame would lose what it has yet to read. */
		lws_set_timeout(channel->connection->wsi, PENDING_TIMEOUT_CLOSE_ACK,
		                CLOSE_WAIT_SECONDS);
		return 0;
	}
	flush_queue(channel);
	if (channel_congested(channel))
		return 0;
	if (channel->close_code) {
		channel->close_sent = true;
		lws_close_reason(
			channel->connection->wsi, (enum lws_close_status)channel->close_code,
			(unsigned char *)channel->close_reason, strlen(channel->close_reason));
		return -1;
	}
	if (channel->callbacks->drained)
		channel->callbacks->drained(channel->context);
	return 0;
}
