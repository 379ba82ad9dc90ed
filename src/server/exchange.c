#include "server/exchange.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "server/internal.h"
#include "server/request.h"

enum {
	CONGESTED_ABOVE = 64 * 1024,
};

enum reply_state {
	REPLY_NOT_BEGUN,
	REPLY_BEGUN,
	REPLY_ENDED,
};

/*
 * Replies are written only from the writable callback: libwebsockets changes a connection's state
 * after the other callbacks return, and would undo the end of a transaction.
 */
struct exchange {
	struct server_connection *connection;
	struct request_head head;
	bool wants_channel;
	bool body_ended;
	bool paused;
	const struct exchange_callbacks *callbacks;
	void *context;

	enum reply_state reply;
	bool chunked;
	struct buffer headers;
	struct buffer output;
	struct server_watch *departure;
};

static const struct exchange_callbacks no_callbacks;

struct server *exchange_server(const struct exchange *exchange)
{
	return exchange->connection->server;
}

const char *exchange_method(const struct exchange *exchange)
{
	return exchange->head.method;
}

const char *exchange_path(const struct exchange *exchange)
{
	return exchange->head.path;
}

const char *exchange_query(const struct exchange *exchange, const char *name)
{
	return request_head_query(&exchange->head, name);
}

const char *exchange_header(struct exchange *exchange, const char *name)
{
	return request_head_header(&exchange->head, exchange->connection->wsi, name);
}

uint64_t exchange_body_length(const struct exchange *exchange)
{
	return exchange->head.body_length;
}

bool exchange_wants_channel(const struct exchange *exchange)
{
	return exchange->wants_channel;
}

struct server_connection *exchange_connection(const struct exchange *exchange)
{
	return exchange->connection;
}

void exchange_hold(struct exchange *exchange, const struct exchange_callbacks *callbacks,
                   void *context)
{
	exchange->callbacks = callbacks ? callbacks : &no_callbacks;
	exchange->context = context;
}

void exchange_pause_body(struct exchange *exchange, bool paused)
{
	if (paused == exchange->paused || exchange->connection->dropped ||
	    (paused && (exchange->body_ended || exchange->reply != REPLY_NOT_BEGUN)))
		return;
	exchange->paused = paused;
	struct lws *wsi = exchange->connection->wsi;
	lws_rx_flow_control(wsi, LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
	                                 (paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE
	                                         : LWS_RXFLOW_REASON_APPLIES_ENABLE));
}

void exchange_add_header(struct exchange *exchange, const char *name, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *value = xvasprintf(format, arguments);
	va_end(arguments);
	buffer_printf(&exchange->headers, "%s: %.*s\r\n", name, (int)strcspn(value, "\r\n"), value);
	free(value);
}

static void want_to_write(struct exchange *exchange)
{
	if (!exchange->wants_channel && !exchange->connection->dropped)
		lws_callback_on_writable(exchange->connection->wsi);
}

static bool reply_has_body(const struct exchange *exchange)
{
	return strcmp(exchange->head.method, "HEAD") != 0;
}

void exchange_begin(struct exchange *exchange, int status, const char *type, uint64_t length)
{
	exchange_pause_body(exchange, false);
	exchange->reply = REPLY_BEGUN;
	exchange->chunked = length == EXCHANGE_UNKNOWN_LENGTH;
	/* A client that is answered early may never send the rest of its body. */
	exchange->head.last_on_connection |=
		!exchange->body_ended && exchange->head.body_length > 0;

	if (type)
		exchange_add_header(exchange, "Content-Type", "%s", type);
	if (exchange->chunked)
		exchange_add_header(exchange, "Transfer-Encoding", "chunked");
	else if (status != HTTP_STATUS_NO_CONTENT)
		exchange_add_header(exchange, "Content-Length", "%" PRIu64, length);
	if (exchange->head.last_on_connection)
		exchange_add_header(exchange, "Connection", "close");
	buffer_printf(&exchange->output, "HTTP/1.1 %d %s\r\n%s\r\n", status,
	              status < HTTP_STATUS_BAD_REQUEST ? "OK" : "Error",
	              buffer_text(&exchange->headers));
	want_to_write(exchange);
}

void exchange_write(struct exchange *exchange, struct span bytes)
{
	if (bytes.length == 0 || !reply_has_body(exchange))
		return;
	if (exchange->chunked)
		buffer_printf(&exchange->output, "%zx\r\n", bytes.length);
	buffer_append_span(&exchange->output, bytes);
	if (exchange->chunked)
		buffer_append_text(&exchange->output, "\r\n");
	want_to_write(exchange);
}

bool exchange_congested(const struct exchange *exchange)
{
	return exchange->output.length > CONGESTED_ABOVE || exchange->connection->dropped;
}

void exchange_end(struct exchange *exchange)
{
	if (exchange->chunked && reply_has_body(exchange))
		buffer_append_text(&exchange->output, "0\r\n\r\n");
	exchange->reply = REPLY_ENDED;
	want_to_write(exchange);
}

void exchange_reply(struct exchange *exchange, int status, const char *type, struct span body)
{
	exchange_begin(exchange, status, type, body.length);
	exchange_write(exchange, body);
	exchange_end(exchange);
}

void exchange_abort(struct exchange *exchange)
{
	exchange->reply = REPLY_ENDED;
	server_connection_drop(exchange->connection);
}

void exchange_release(struct exchange *exchange)
{
	if (exchange->callbacks->released)
		exchange->callbacks->released(exchange->context);
	exchange->connection->exchange = NULL;
	server_watch_destroy(exchange->departure);
	request_head_finish(&exchange->head);
	buffer_finish(&exchange->headers);
	buffer_finish(&exchange->output);
	free(exchange);
}

static void on_unexpected_input(void *context, unsigned ready)
{
	struct exchange *exchange = context;
	/* The client may have all of the reply before we hear so, and this be its next request. */
	bool is_over = exchange->reply == REPLY_ENDED;
	char discarded[4096];
	ssize_t count = recv(lws_get_socket_fd(exchange->connection->wsi), discarded,
	                     sizeof(discarded), MSG_DONTWAIT | (is_over ? MSG_PEEK : 0));
	if (count > 0 && is_over) {
		server_watch_set(exchange->departure, 0);
	} else if (count > 0) {
		/* A pipelined request, which the client sends again once we have closed. */
		exchange->head.last_on_connection = true;
	} else if (count == 0 || errno != EAGAIN) {
		server_watch_set(exchange->departure, 0);
		server_connection_drop(exchange->connection);
	}
}

/* libwebsockets does not read during a long reply, and spins if the client leaves meanwhile. */
static void watch_for_departure(struct exchange *exchange)
{
	if (exchange->departure || !exchange->body_ended)
		return;
	struct server_connection *connection = exchange->connection;
	exchange->departure =
		server_watch_create(connection->server, lws_get_socket_fd(connection->wsi),
	                            on_unexpected_input, exchange);
	server_watch_set(exchange->departure, SERVER_READABLE);
}

static struct exchange *exchange_create(struct server_connection *connection)
{
	struct exchange *exchange = xcalloc(1, sizeof(*exchange));
	exchange->connection = connection;
	exchange->callbacks = &no_callbacks;
	request_head_read(&exchange->head, connection->wsi);
	connection->exchange = exchange;
	return exchange;
}

/* Walls and viewers are refused first and other sockets next, so that commands still get in. */
static size_t channel_limit(const struct exchange *exchange)
{
	bool only_watches =
		exchange_query(exchange, "watcher") || exchange_query(exchange, "viewer");
	return exchange->connection->server->connection_limit / 8 * (only_watches ? 6 : 7);
}

/* In a close frame, since a WebSocket client does not get the body of a refused upgrade. */
static void refuse_channel(struct exchange *exchange, size_t limit, const char *what)
{
	char reason[80];
	snprintf(reason, sizeof(reason), "its limit of %zu %s is reached", limit, what);
	channel_close(channel_accept(exchange, 0, NULL, NULL), CHANNEL_CLOSE_FAILED, reason);
}

static void refuse_request(struct exchange *exchange, size_t limit)
{
	char body[128];
	snprintf(body, sizeof(body),
	         "{\"error\":\"its limit of %zu connections is reached\",\"code\":\"busy\"}",
	         limit);
	exchange->head.last_on_connection = true;
	exchange_reply(exchange, HTTP_STATUS_SERVICE_UNAVAILABLE, "application/json",
	               span_of(body));
}

static void hand_over(struct exchange *exchange)
{
	struct server *server = exchange->connection->server;
	if (exchange->wants_channel && server->channel_count >= channel_limit(exchange))
		refuse_channel(exchange, channel_limit(exchange), "WebSockets");
	else if (exchange->wants_channel && exchange->connection->over_limit)
		refuse_channel(exchange, server->connection_limit, "connections");
	else if (exchange->connection->over_limit)
		refuse_request(exchange, server->connection_limit);
	else if (exchange->head.refusal)
		exchange_reply(exchange, exchange->head.refusal_status, "text/plain",
		               span_of(exchange->head.refusal));
	else
		server->handler(server->handler_context, exchange);
}

int exchange_on_request(struct server_connection *connection)
{
	struct exchange *exchange = exchange_create(connection);
	hand_over(exchange);
	if (exchange->head.body_length == 0)
		return exchange_on_body_end(exchange);
	if (exchange->head.expects_continue && exchange->reply == REPLY_NOT_BEGUN) {
		buffer_append_text(&exchange->output, "HTTP/1.1 100 Continue\r\n\r\n");
		want_to_write(exchange);
	}
	return 0;
}

static bool write_output(struct exchange *exchange)
{
	int written = lws_write(exchange->connection->wsi, (unsigned char *)exchange->output.data,
	                        exchange->output.length, LWS_WRITE_HTTP);
	buffer_truncate(&exchange->output, 0);
	return written >= 0;
}

int exchange_on_upgrade(struct server_connection *connection, const char *protocol)
{
	if (strcasecmp(protocol, "websocket") != 0)
		return -1;
	struct exchange *exchange = exchange_create(connection);
	exchange->wants_channel = true;
	exchange->head.last_on_connection = true;
	hand_over(exchange);
	if (exchange->reply == REPLY_ENDED)
		write_output(exchange);
	exchange_release(exchange);
	return connection->channel ? 0 : -1;
}

int exchange_on_body(struct exchange *exchange, struct span bytes)
{
	if (!exchange->body_ended && exchange->reply == REPLY_NOT_BEGUN &&
	    exchange->callbacks->body)
		exchange->callbacks->body(exchange->context, bytes);
	return 0;
}

int exchange_on_body_end(struct exchange *exchange)
{
	if (exchange->body_ended)
		return 0;
	exchange->body_ended = true;
	exchange_pause_body(exchange, false);
	/* Otherwise libwebsockets cuts off any reply that takes more than a few seconds. */
	lws_set_timeout(exchange->connection->wsi, NO_PENDING_TIMEOUT, 0);
	if (exchange->reply == REPLY_NOT_BEGUN && exchange->callbacks->body_ended)
		exchange->callbacks->body_ended(exchange->context);
	if (exchange->reply == REPLY_ENDED)
		want_to_write(exchange);
	else
		watch_for_departure(exchange);
	return exchange->connection->dropped ? -1 : 0;
}

static int complete(struct exchange *exchange)
{
	/* Closing with input unread resets the connection, and the reply could be lost with it. */
	if (!exchange->body_ended)
		return 0;
	struct lws *wsi = exchange->connection->wsi;
	bool last = exchange->head.last_on_connection;
	exchange_release(exchange);
	return last || lws_http_transaction_completed(wsi) ? -1 : 0;
}

int exchange_on_writable(struct exchange *exchange)
{
	if (exchange->output.length == 0 && exchange->reply == REPLY_BEGUN &&
	    exchange->callbacks->drained)
		exchange->callbacks->drained(exchange->context);
	if (exchange->connection->dropped)
		return -1;

	bool writing = exchange->output.length > 0;
	if (writing && !write_output(exchange))
		return -1;
	if (exchange->reply == REPLY_ENDED && !lws_partial_buffered(exchange->connection->wsi))
		return complete(exchange);
	watch_for_departure(exchange);
	if (writing)
		want_to_write(exchange);
	return 0;
}
