#include "server/server.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/socket_memory.h"
#include "server/internal.h"

enum {
	MAX_CONNECTIONS = 4096,
	/* Past the limit, so many at a time are accepted to be told of it. The rest wait. */
	REFUSALS_AT_ONCE = 32,
	READ_SIZE = 64 * 1024,
	WRITE_SIZE = 256 * 1024,
	/* Room for two paths of PATH_MAX bytes, each percent-encoded throughout. */
	HEADER_LIMIT = 32 * 1024,
	STALLED_REQUEST_SECONDS = 60,
	KEEP_ALIVE_SECONDS = 120,
	ACCEPT_RETRY_MS = 100,
};

static const lws_retry_bo_t ping_policy = {
	.secs_since_valid_ping = 100,
	.secs_since_valid_hangup = 130,
};

void server_connection_drop(struct server_connection *connection)
{
	connection->dropped = true;
	lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

static void connection_destroy(struct server_connection *connection)
{
	connection->dropped = true;
	connection->server->connection_count--;
	connection->server->last_closed_ms = clock_monotonic_ms();
	lws_set_opaque_user_data(connection->wsi, NULL);
	if (connection->exchange)
		exchange_release(connection->exchange);
	if (connection->channel)
		channel_release(connection->channel, false);
	/* This may be just before libwebsockets sleeps, and the owners may have started timers. */
	if (!connection->server->stopping && !list_empty(&connection->server->timers.due))
		lws_cancel_service(connection->server->context);
	free(connection);
}

static int dispatch_http(struct server_connection *connection, enum lws_callback_reasons reason,
                         void *in, size_t length)
{
	struct exchange *exchange = connection->exchange;
	switch (reason) {
	case LWS_CALLBACK_HTTP:
		return exchange ? -1 : exchange_on_request(connection);
	case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
		return exchange ? -1 : exchange_on_upgrade(connection, in);
	case LWS_CALLBACK_HTTP_BODY:
		return exchange ? exchange_on_body(exchange, (struct span){in, length}) : 0;
	case LWS_CALLBACK_HTTP_BODY_COMPLETION:
		return exchange ? exchange_on_body_end(exchange) : 0;
	case LWS_CALLBACK_HTTP_WRITEABLE:
		return exchange ? exchange_on_writable(exchange) : 0;
	case LWS_CALLBACK_RAW_ADOPT: /* CONNECT, which would turn this into a bare socket */
		return -1;
	default:
		return 0;
	}
}

static int dispatch_channel(struct channel *channel, enum lws_callback_reasons reason, void *in,
                            size_t length)
{
	switch (reason) {
	case LWS_CALLBACK_ESTABLISHED:
		return channel_on_established(channel);
	case LWS_CALLBACK_RECEIVE:
		return channel_on_receive(channel, (struct span){in, length});
	case LWS_CALLBACK_SERVER_WRITEABLE:
		return channel_on_writable(channel);
	case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
		channel_release(channel, true);
		return 0;
	default:
		return 0;
	}
}

static int on_connection_event(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                               void *in, size_t length)
{
	struct server_connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
	if (!connection)
		return 0;
	if (reason == LWS_CALLBACK_CLOSED || reason == LWS_CALLBACK_CLOSED_HTTP ||
	    reason == LWS_CALLBACK_WSI_DESTROY) {
		connection_destroy(connection);
		return 0;
	}
	if (connection->dropped)
		return -1;
	if (connection->channel)
		return dispatch_channel(connection->channel, reason, in, length);
	return dispatch_http(connection, reason, in, length);
}

static int on_event_queue_event(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                                void *in, size_t length)
{
	/* A client may name any protocol of ours as its WebSocket subprotocol. */
	return reason == LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION
	               ? -1
	               : event_queue_on_event(wsi, reason);
}

static const struct lws_protocols protocols[] = {
	{
		.name = "dunemux", /* which makes it the one subprotocol that we agree to */
		.callback = on_connection_event,
		.rx_buffer_size = READ_SIZE,
		.tx_packet_size = WRITE_SIZE,
	},
	{.name = EVENT_QUEUE_PROTOCOL, .callback = on_event_queue_event},
	{0},
};

static void adopt_connection(struct server *server, int fd)
{
	/* Both fail harmlessly on a unix socket. */
	int yes = 1;
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof(yes));

	struct lws *wsi = lws_adopt_socket_vhost(server->vhost, fd);
	if (!wsi)
		return;
	struct server_connection *connection = xmalloc(sizeof(*connection));
	*connection = (struct server_connection){
		.server = server,
		.wsi = wsi,
		.over_limit = ++server->connection_count > server->connection_limit,
	};
	lws_set_opaque_user_data(wsi, connection);
}

static void on_listener_ready(void *context, unsigned ready)
{
	struct server *server = context;
	bool is_full = server->connection_count >= server->connection_limit + REFUSALS_AT_ONCE;
	int fd = is_full ? -1 : host_accept(server->listener);
	if (fd >= 0) {
		adopt_connection(server, fd);
	} else if (is_full || (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR)) {
		/* Full, or out of descriptors. The listener stays readable, and would spin. */
		server_watch_set(server->listener_watch, 0);
		server_timer_start(server->accept_retry, ACCEPT_RETRY_MS);
	}
}

static void resume_accepting(void *context)
{
	struct server *server = context;
	server_watch_set(server->listener_watch, SERVER_READABLE);
}

static void stop_now(void *context)
{
	server_stop(context);
}

static bool start_library(struct server *server, const struct server_options *options,
                          struct error *error)
{
	const struct lws_context_creation_info settings = {
		.port = CONTEXT_PORT_NO_LISTEN_SERVER,
		.protocols = protocols,
		.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
	                   (options->certificate ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
		.ssl_cert_filepath = options->certificate,
		.ssl_private_key_filepath =
			options->private_key ? options->private_key : options->certificate,
		.alpn = "http/1.1",
		.http_proxy_address = "",
		.uid = -1,
		.gid = -1,
		.user = server,
		/* With event_queue_posix.c, each watch takes a place too. */
		.fd_limit_per_thread = (unsigned)(2 * server->connection_limit),
		.pt_serv_buf_size = READ_SIZE,
		.max_http_header_data = HEADER_LIMIT,
		.timeout_secs = STALLED_REQUEST_SECONDS,
		.keepalive_timeout = KEEP_ALIVE_SECONDS,
		.retry_and_idle_policy = &ping_policy,
	};
	lws_set_log_level(0, NULL);
	lws_set_allocator(socket_memory_realloc);
	server->context = lws_create_context(&settings);
	server->vhost = server->context ? lws_create_vhost(server->context, &settings) : NULL;
	if (server->vhost)
		return true;
	if (server->context && options->certificate) {
		error_set(error, ERROR_TLS, "cannot use the certificate in %s",
		          options->certificate);
		return error_advise(error,
		                    "give a PEM certificate and its unencrypted private key");
	}
	error_set(error, ERROR_SYSTEM, "libwebsockets would not start");
	return error_advise(error, "check that /dev/urandom can be read");
}

struct server *server_create(const struct server_options *options, server_handler *handler,
                             void *context, struct error *error)
{
	struct server *server = xcalloc(1, sizeof(*server));
	list_init(&server->timers.waiting);
	list_init(&server->timers.due);
	/* Half of the descriptors are left for jobs and files. */
	server->connection_limit = (size_t)MIN(MAX_CONNECTIONS, sysconf(_SC_OPEN_MAX) / 2);
	server->listener = options->listener;
	server->handler = handler;
	server->handler_context = context;
	server->accept_retry = server_timer_create(server, resume_accepting, server);
	server->stop_timer = server_timer_create(server, stop_now, server);
	if (!start_library(server, options, error) || !event_queue_create(server, error) ||
	    !thread_pool_create(server, error)) {
		server_destroy(server);
		return NULL;
	}
	server->listener_watch =
		server_watch_create(server, server->listener, on_listener_ready, server);
	resume_accepting(server);
	return server;
}

void server_destroy(struct server *server)
{
	if (!server)
		return;
	server->stopping = true;
	server_watch_destroy(server->listener_watch);
	server_timer_destroy(server->accept_retry);
	server_timer_destroy(server->stop_timer);
	close(server->listener);
	if (server->context)
		lws_context_destroy(server->context);
	thread_pool_destroy(server->pool);
	event_queue_destroy(server->queue);
	buffer_finish(&server->outgoing);
	free(server);
}

void server_run(struct server *server)
{
	while (!server->stopping) {
		/* To libwebsockets a negative wait means none; any other, until an event. */
		if (lws_service(server->context, list_empty(&server->timers.due) ? 0 : -1) < 0)
			return;
		event_queue_dispatch(server->queue);
		server_timers_run_due(&server->timers);
		server->stopping |=
			server_timer_running(server->stop_timer) && server->channel_count == 0;
	}
}

void server_stop(struct server *server)
{
	server->stopping = true;
}

void server_stop_after_closing(struct server *server, uint64_t limit_ms)
{
	server_watch_set(server->listener_watch, 0);
	server_timer_start(server->stop_timer, limit_ms);
}

uint64_t server_idle_ms(const struct server *server)
{
	return server->connection_count > 0 ? 0 : clock_monotonic_ms() - server->last_closed_ms;
}
