/* A WebSocket joined to a TCP port on this machine's loopback. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/routes/routes.h"
#include "base/units.h"
#include "server/channel.h"
#include "server/port_pipe.h"

enum {
	MESSAGE_LIMIT = 1024 * 1024,
};

struct forwarded_socket {
	struct agent *agent;
	struct channel *channel;
	struct server_watch *watch;
	struct port_pipe pipe;
	uint16_t port;
	int family; /* of the latest attempt; 0 before the first */
	int first_failure;
	bool connected;
};

static void close_socket(struct forwarded_socket *forwarding)
{
	server_watch_destroy(forwarding->watch);
	forwarding->watch = NULL;
	if (forwarding->pipe.fd >= 0)
		close(forwarding->pipe.fd);
	forwarding->pipe.fd = -1;
}

static void forwarding_free(void *context, bool by_peer)
{
	struct forwarded_socket *forwarding = context;
	port_pipe_finish(&forwarding->pipe);
	close_socket(forwarding);
	free(forwarding);
}

static void end(struct forwarded_socket *forwarding)
{
	channel_close(forwarding->channel, CHANNEL_CLOSE_NORMAL, "");
	forwarding_free(forwarding, false);
}

static void pump(struct forwarded_socket *forwarding, bool readable)
{
	struct port_pipe *pipe = &forwarding->pipe;
	if (port_pipe_pump(pipe, readable) != PORT_PIPE_OPEN)
		end(forwarding);
	else
		server_watch_set(forwarding->watch,
		                 (port_pipe_wants_to_read(pipe) ? SERVER_READABLE : 0) |
		                         (port_pipe_wants_to_write(pipe) ? SERVER_WRITABLE : 0));
}

static server_watch_callback on_socket_ready;

/* Returns an error number. */
static int dial(struct forwarded_socket *forwarding)
{
	struct sockaddr_in v4 = {AF_INET, htons(forwarding->port), {htonl(INADDR_LOOPBACK)}};
	struct sockaddr_in6 v6 = {AF_INET6, htons(forwarding->port), .sin6_addr = in6addr_loopback};
	int fd = socket(forwarding->family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return errno;
	int yes = 1;
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
	forwarding->pipe.fd = fd;
	forwarding->watch =
		server_watch_create(forwarding->agent->server, fd, on_socket_ready, forwarding);
	server_watch_set(forwarding->watch, SERVER_WRITABLE);
	int result = forwarding->family == AF_INET
	                     ? connect(fd, (struct sockaddr *)&v4, sizeof(v4))
	                     : connect(fd, (struct sockaddr *)&v6, sizeof(v6));
	return result == 0 || errno == EINPROGRESS ? 0 : errno;
}

static void give_up(struct forwarded_socket *forwarding)
{
	struct error error;
	if (forwarding->first_failure == ECONNREFUSED)
		error_set(&error, ERROR_NOT_FOUND, "nothing listens on port %d in the sandbox",
		          forwarding->port);
	else
		error_set_errno(&error, forwarding->first_failure, "cannot reach port %d",
		                forwarding->port);
	port_pipe_fail(&forwarding->pipe, &error);
	end(forwarding);
}

/* A service that listens on "localhost" may have taken either address. */
static void try_next_address(struct forwarded_socket *forwarding, int failure)
{
	do {
		close_socket(forwarding);
		if (forwarding->family == AF_INET6) {
			give_up(forwarding);
			return;
		}
		forwarding->first_failure = failure;
		forwarding->family = forwarding->family == AF_INET ? AF_INET6 : AF_INET;
		failure = dial(forwarding);
	} while (failure);
}

static void on_socket_ready(void *context, unsigned ready)
{
	struct forwarded_socket *forwarding = context;
	int failure = 0;
	socklen_t size = sizeof(failure);
	if (!forwarding->connected)
		getsockopt(forwarding->pipe.fd, SOL_SOCKET, SO_ERROR, &failure, &size);
	if (failure) {
		try_next_address(forwarding, failure);
		return;
	}
	forwarding->connected = true;
	pump(forwarding, ready & SERVER_READABLE);
}

static void on_message(void *context, enum channel_message kind, struct span bytes)
{
	struct forwarded_socket *forwarding = context;
	(kind == CHANNEL_TEXT ? port_pipe_take_text : port_pipe_take_data)(&forwarding->pipe,
	                                                                   bytes);
	if (kind == CHANNEL_BINARY)
		forwarding->agent->traffic += bytes.length;
	if (forwarding->pipe.has_empty_ack && !channel_congested(forwarding->channel))
		port_pipe_acknowledge(&forwarding->pipe);
	forwarding->pipe.has_empty_ack = false;
	if (forwarding->connected)
		pump(forwarding, false);
}

static void send_message(void *context, bool is_text, struct span message)
{
	struct forwarded_socket *forwarding = context;
	if (!is_text)
		forwarding->agent->traffic += message.length;
	channel_send(forwarding->channel, is_text ? CHANNEL_TEXT : CHANNEL_BINARY, message);
}

void route_connect_port(struct route_call *call)
{
	static const struct channel_callbacks callbacks = {on_message, NULL, forwarding_free};
	uint64_t port;
	if (!parse_number((struct span){call->rest, strcspn(call->rest, "/")}, UINT16_MAX, &port) ||
	    port == 0) {
		reply_invalid(call->exchange, "A port is a number from 1 to 65535");
		return;
	}
	struct forwarded_socket *forwarding = xmalloc(sizeof(*forwarding));
	*forwarding = (struct forwarded_socket){
		.agent = call->agent,
		.channel = channel_accept(call->exchange, MESSAGE_LIMIT, &callbacks, forwarding),
		.pipe = {-1, send_message, forwarding},
		.port = (uint16_t)port,
	};
	port_pipe_acknowledge(&forwarding->pipe);
	try_next_address(forwarding, 0);
}
