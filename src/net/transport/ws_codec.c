/*
 * libwebsockets is given no event loop: we watch each socket, and have it serve the one that is
 * ready. Its own libuv mode needs a plugin, which it finds by listing the system's libraries.
 */
#include "net/transport/ws_codec.h"

#include <libwebsockets.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/socket_memory.h"
#include "loop/descriptor.h"
#include "loop/loop.h"
#include "loop/private.h"
#include "net/transport/close_code.h"

#define PROTOCOL_NAME "dunemux"

enum {
	/* What one connection gets of a turn of the loop: a key waits for no more than this. */
	RECEIVE_SIZE = 16 * 1024,
	REQUEST_SIZE = 64 * 1024,
	SEND_SIZE = 256 * 1024,
	REPLY_HEADERS_SIZE = 16 * 1024,
	TARGET_LIMIT = 1900, /* version 4.1 garbles a request line of 2048 bytes */
	CONNECTION_LIMIT = 4096,
	NEVER_SECONDS = 24 * 60 * 60,
};

/* A loop's libwebsockets. */
struct websocket_hub {
	struct lws_context *context;
	struct lws *serving; /* which must not be closed until its callbacks have returned */
	struct buffer frame; /* with the room that lws_write wants in front */
};

struct ws_codec {
	struct scope *scope;
	struct websocket_hub *hub;
	const struct destination *destination;
	struct ws_codec_callbacks callbacks;
	void *context;
	struct lws *connection; /* NULL once it has ended */
	struct loop_watch *watch;
	bool open, paused, ended;
	bool owes_writable;
};

static int add_headers(const struct ws_codec *codec, char **at, size_t room)
{
	for (const char *const *line = strv_items(&codec->destination->headers); *line; line++) {
		size_t length = strlen(*line) + 2;
		if (length + 2 >= room)
			return -1;
		*at = stpcpy(stpcpy(*at, *line), "\r\n");
		room -= length;
	}
	return 0;
}

static void update_watch(struct ws_codec *codec)
{
	struct lws *connection = codec->connection;
	loop_watch_set(
		codec->watch,
		(connection && !codec->paused ? LOOP_READABLE : 0) |
			(connection && lws_partial_buffered(connection) ? LOOP_WRITABLE : 0));
}

static void on_end(struct ws_codec *codec, struct lws *connection)
{
	lws_set_opaque_user_data(connection, NULL);
	codec->connection = NULL;
	codec->open = false;
	codec->ended = true;
	/* Else the dial failed, which ws_codec_open reports. */
	if (codec->watch)
		codec->callbacks.ended(codec->context);
}

static void on_refusal(struct ws_codec *codec, struct lws *connection)
{
	int status = (int)lws_http_client_http_response(connection);
	char wait[64] = "";
	if (status == 0)
		return;
	lws_hdr_copy(connection, wait, sizeof(wait), WSI_TOKEN_HTTP_RETRY_AFTER);
	codec->callbacks.refused(codec->context, status, retry_after_parse(wait));
}

static void write_bytes(struct ws_codec *codec, struct span bytes, enum lws_write_protocol how)
{
	unsigned char *room =
		(unsigned char *)buffer_reserve(&codec->hub->frame, LWS_PRE + bytes.length);
	if (bytes.length > 0)
		memcpy(room + LWS_PRE, bytes.data, bytes.length);
	/* After a failure the socket is at its end, and reading finds that. */
	if (lws_write(codec->connection, room + LWS_PRE, bytes.length, how) < 0)
		shutdown(lws_get_socket_fd(codec->connection), SHUT_RDWR);
	if (bytes.length > SEND_SIZE)
		buffer_finish(&codec->hub->frame);
	codec->owes_writable |= ws_codec_busy(codec);
	update_watch(codec);
}

static void on_close_frame(struct ws_codec *codec, struct span payload)
{
	const unsigned char *bytes = (const unsigned char *)payload.data;
	int code = payload.length >= 2 ? bytes[0] << 8 | bytes[1] : WEBSOCKET_CLOSE_NO_CODE;
	codec->open = false;
	codec->callbacks.close_frame(codec->context, code, span_after(payload, 2));
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user,
                    void *data, size_t length)
{
	struct websocket_hub *hub = reason == LWS_CALLBACK_WSI_DESTROY
	                                    ? lws_context_user(lws_get_context(connection))
	                                    : NULL;
	if (hub && hub->serving == connection)
		hub->serving = NULL;
	struct ws_codec *codec = connection ? lws_get_opaque_user_data(connection) : NULL;
	if (!codec)
		return reason == LWS_CALLBACK_CLIENT_RECEIVE ? -1 : 0;

	switch (reason) {
	case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
		return add_headers(codec, data, length);
	case LWS_CALLBACK_CLIENT_ESTABLISHED:
		codec->open = true;
		codec->callbacks.opened(codec->context);
		return 0;
	case LWS_CALLBACK_CLIENT_RECEIVE:
		codec->callbacks.piece(
			codec->context,
			lws_frame_is_binary(connection) ? FRAME_KIND_BINARY : FRAME_KIND_TEXT,
			(struct span){data, length}, lws_is_final_fragment(connection));
		return 0;
	case LWS_CALLBACK_CLIENT_RECEIVE_PONG:
		codec->callbacks.pong(codec->context, (struct span){data, length});
		return 0;
	case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
		on_close_frame(codec, (struct span){data, length});
		return 0;
	case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
		on_refusal(codec, connection);
		return 0;
	case LWS_CALLBACK_WSI_DESTROY:
		on_end(codec, connection);
		return 0;
	default:
		return 0;
	}
}

static void serve(struct lws *connection, short events)
{
	lws_service_fd(lws_get_context(connection),
	               &(struct lws_pollfd){lws_get_socket_fd(connection), events, events});
}

static void on_ready(void *context, unsigned events)
{
	struct ws_codec *codec = context;
	struct websocket_hub *hub = codec->hub;
	struct scope_guard guard;
	scope_guard_begin(&guard, codec->scope);
	hub->serving = codec->connection;
	serve(hub->serving, (short)((events & LOOP_READABLE ? POLLIN : 0) |
	                            (events & LOOP_WRITABLE ? POLLOUT : 0)));
	/* Frames that came with the handshake's reply are held back for a call of their own. */
	if (hub->serving && lws_service_adjust_timeout(hub->context, 1, 0) == 0)
		serve(hub->serving, POLLIN);
	/* The library does not say when it owes the answer to a ping or a close frame. */
	if (hub->serving)
		serve(hub->serving, POLLOUT);
	if (hub->serving && !guard.scope)
		serve(hub->serving, POLLHUP);
	hub->serving = NULL;
	if (!scope_guard_end(&guard))
		return;

	update_watch(codec);
	if (codec->owes_writable && !ws_codec_busy(codec)) {
		codec->owes_writable = false;
		codec->callbacks.writable(codec->context);
	}
}

static void release_hub(void *context)
{
	struct websocket_hub *hub = context;
	buffer_finish(&hub->frame);
	if (hub->context)
		lws_context_destroy(hub->context);
}

static struct websocket_hub *find_hub(struct loop *loop)
{
	static const struct lws_protocols protocols[] = {
		{
			.name = PROTOCOL_NAME,
			.callback = on_event,
			.rx_buffer_size = RECEIVE_SIZE,
			.tx_packet_size = SEND_SIZE,
		},
		{0},
	};
	/* Its own pings and deadlines are turned off: ours know about pauses. */
	static const lws_retry_bo_t no_pings;

	if (loop->websocket_hub)
		return loop->websocket_hub;
	struct websocket_hub *hub = loop->websocket_hub = scope_alloc(loop->services, sizeof(*hub));
	lws_set_log_level(0, NULL);
	lws_set_allocator(socket_memory_realloc);
	hub->context = lws_create_context(&(struct lws_context_creation_info){
		.user = hub,
		.port = CONTEXT_PORT_NO_LISTEN,
		.protocols = protocols,
		.http_proxy_address = "",
		.retry_and_idle_policy = &no_pings,
		.timeout_secs = NEVER_SECONDS,
		.pt_serv_buf_size = REQUEST_SIZE,
		.max_http_header_data = REPLY_HEADERS_SIZE,
		.fd_limit_per_thread = CONNECTION_LIMIT,
		.uid = -1,
		.gid = -1,
	});
	scope_on_destroy(loop->services, release_hub, hub);
	return hub;
}

/* The library does not say why a dial failed, so this dials again to find out. */
static void explain_failed_dial(const struct destination *destination, struct error *error)
{
	error_set(error, ERROR_NETWORK, "cannot connect to %s", destination->label);
	int fd = destination->socket_path ? destination_connect(destination, error) : -1;
	if (fd >= 0)
		close(fd);
}

static bool check_request(const struct websocket_hub *hub, const struct destination *destination,
                          struct error *error)
{
	if (!hub->context)
		return error_set(error, ERROR_SYSTEM, "cannot start libwebsockets");
	return strlen(destination->target) <= TARGET_LIMIT ||
	       error_set(error, ERROR_LIMIT, "the URL is longer than %d bytes", TARGET_LIMIT);
}

static void abandon(void *context)
{
	struct ws_codec *codec = context;
	if (!codec->connection)
		return;
	lws_set_opaque_user_data(codec->connection, NULL);
	shutdown(lws_get_socket_fd(codec->connection), SHUT_RDWR);
	if (codec->connection != codec->hub->serving)
		serve(codec->connection, POLLHUP);
}

struct ws_codec *ws_codec_open(struct scope *scope, const struct destination *destination,
                               const char *address, const struct ws_codec_callbacks *callbacks,
                               void *context, struct error *error)
{
	struct websocket_hub *hub = find_hub(scope_loop(scope));
	if (!check_request(hub, destination, error))
		return NULL;
	struct ws_codec *codec = scope_alloc(scope, sizeof(*codec));
	*codec = (struct ws_codec){.scope = scope,
	                           .hub = hub,
	                           .destination = destination,
	                           .callbacks = *callbacks,
	                           .context = context};
	scope_on_destroy(scope, abandon, codec);

	char *unix_address = xasprintf("+%s", address);
	codec->connection = lws_client_connect_via_info(&(struct lws_client_connect_info){
		.context = hub->context,
		.address = unix_address,
		.host = destination->authority,
		.path = destination->target,
		.local_protocol_name = PROTOCOL_NAME,
		.ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
		.opaque_user_data = codec,
	});
	free(unix_address);
	/* If the server hung up before the request was written, that is freed already. */
	if (codec->ended)
		codec->connection = NULL;
	/* A duplicate, since the library may close its own descriptor before our watch is gone. */
	if (codec->connection)
		codec->watch = loop_watch_create(
			scope, descriptor_duplicate(scope, lws_get_socket_fd(codec->connection)),
			on_ready, codec);
	if (!codec->watch) {
		explain_failed_dial(destination, error);
		return NULL;
	}
	loop_watch_set(codec->watch, LOOP_READABLE | LOOP_WRITABLE);
	return codec;
}

bool ws_codec_busy(const struct ws_codec *codec)
{
	return !codec->open || lws_partial_buffered(codec->connection);
}

void ws_codec_send(struct ws_codec *codec, enum frame_kind kind, struct span payload)
{
	static const enum lws_write_protocol ways[] = {
		[FRAME_KIND_TEXT] = LWS_WRITE_TEXT,
		[FRAME_KIND_BINARY] = LWS_WRITE_BINARY,
		[FRAME_KIND_PING] = LWS_WRITE_PING,
	};
	write_bytes(codec, payload, ways[kind]);
}

void ws_codec_set_reading(struct ws_codec *codec, bool reading)
{
	if (!codec->open)
		return;
	codec->paused = !reading;
	update_watch(codec);
}
