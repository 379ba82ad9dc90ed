#include "server/read_guard.h"

#include <stdlib.h>
#include <sys/socket.h>

struct read_guard {
	struct server_connection *connection;
	struct server_watch *input;
	struct server_timer *next_read; /* a message's callback runs inside libwebsockets */
	bool paused;
	bool blocked; /* as libwebsockets was last told */
	bool reading; /* inside `read_once` */
	bool destroyed;
};

static void set_blocked(struct read_guard *guard, bool blocked)
{
	int reason = LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW;
	if (blocked != guard->blocked)
		lws_rx_flow_control(guard->connection->wsi,
		                    reason | (blocked ? LWS_RXFLOW_REASON_APPLIES_DISABLE
		                                      : LWS_RXFLOW_REASON_APPLIES_ENABLE));
	guard->blocked = blocked;
}

static bool is_needed(const struct read_guard *guard)
{
	return !guard->paused && !guard->reading && lws_partial_buffered(guard->connection->wsi);
}

void read_guard_update(struct read_guard *guard)
{
	bool needed = is_needed(guard);
	set_blocked(guard, needed || guard->paused);
	server_watch_set(guard->input, needed && !guard->connection->dropped ? SERVER_READABLE : 0);
}

void read_guard_note_message(struct read_guard *guard)
{
	if (is_needed(guard))
		server_timer_start(guard->next_read, 0);
}

void read_guard_pause(struct read_guard *guard, bool paused)
{
	guard->paused = paused;
	read_guard_update(guard);
	read_guard_note_message(guard);
}

static void read_once(void *context)
{
	struct read_guard *guard = context;
	struct server_connection *connection = guard->connection;
	if (!is_needed(guard) || connection->dropped)
		return;
	struct lws_pollfd input = {lws_get_socket_fd(connection->wsi), POLLIN, POLLIN};
	guard->reading = true;
	set_blocked(guard, false);
	bool is_closing = lws_service_fd(connection->server->context, &input) != 0;
	if (guard->destroyed) {
		free(guard);
		return;
	}
	guard->reading = false;
	if (is_closing) {
		/* It would wait to send what it holds. A hang-up ends that. */
		shutdown(input.fd, SHUT_RDWR);
		server_connection_drop(connection);
	}
	read_guard_update(guard);
}

static void on_input(void *context, unsigned ready)
{
	struct read_guard *guard = context;
	server_timer_start(guard->next_read, 0);
}

struct read_guard *read_guard_create(struct server_connection *connection)
{
	struct read_guard *guard = xmalloc(sizeof(*guard));
	*guard = (struct read_guard){
		.connection = connection,
		.input = server_watch_create(connection->server, lws_get_socket_fd(connection->wsi),
	                                     on_input, guard),
		.next_read = server_timer_create(connection->server, read_once, guard),
	};
	return guard;
}

void read_guard_destroy(struct read_guard *guard)
{
	server_watch_destroy(guard->input);
	server_timer_destroy(guard->next_read);
	guard->destroyed = true;
	if (!guard->reading)
		free(guard);
}
