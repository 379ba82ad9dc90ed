#include "backend/drivers/agent/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/request.h"
#include "loop/loop.h"
#include "net/websocket.h"
#include "server/port_pipe.h"

static void on_process_list(struct call *call, const struct reply *reply)
{
	struct process_list list = {0};
	if (process_list_from_json(reply->json, &list))
		call_return_process_list(call, &list);
	else
		call_fail_bad_reply(call, "a list of processes");
	process_list_finish(&list);
}

static void list_processes(struct call *call, enum process_list_extent extent)
{
	bool listeners = extent == PROCESS_LIST_LISTENERS;
	request_send(call,
	             &(struct request){.route = listeners ? "/census?listeners=1" : "/census"},
	             on_process_list);
}

static void follow_ports(struct call *call)
{
	struct request request = {
		.route = "/ports/changes", .may_be_silent = true, .data = call_deliver_data};
	request_send(call, &request, reply_ends_call);
}

struct port_connection {
	struct call *call;
	struct websocket *socket; /* NULL once it has closed */
	struct loop_watch *watch;
	struct port_pipe pipe;
};

static void pump(struct port_connection *connection, bool readable)
{
	struct port_pipe *pipe = &connection->pipe;
	enum port_pipe_state state = port_pipe_pump(pipe, readable);
	/* What we sent last is known to have arrived only when the agent closes. */
	if (state == PORT_PIPE_FAILED)
		call_end(connection->call, &pipe->error);
	else if (state == PORT_PIPE_ENDED && !connection->socket)
		call_end(connection->call, NULL);
	else
		loop_watch_set(connection->watch,
		               (port_pipe_wants_to_read(pipe) ? LOOP_READABLE : 0) |
		                       (port_pipe_wants_to_write(pipe) ? LOOP_WRITABLE : 0));
}

static void on_ready(void *context, unsigned events)
{
	pump(context, events & LOOP_READABLE);
}

static void send_probe(void *context)
{
	port_pipe_probe(&((struct port_connection *)context)->pipe);
}

static void on_text(void *context, struct span message)
{
	struct port_connection *connection = context;
	bool is_probing = connection->pipe.has_empty_ack;
	port_pipe_take_text(&connection->pipe, message);
	if (connection->pipe.has_empty_ack && !is_probing)
		websocket_replace_pings(connection->socket, send_probe);
	pump(connection, false);
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct port_connection *connection = context;
	port_pipe_take_data(&connection->pipe, piece);
	pump(connection, false);
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct port_connection *connection = context;
	const struct port_pipe *pipe = &connection->pipe;
	connection->socket = NULL;
	struct error error;
	if (pipe->error.kind != ERROR_NONE ||
	    (!end->error && pipe->sent_end && pipe->received_end)) {
		pump(connection, false);
		return;
	}
	if (end->status != 0)
		api_error_from_reply(connection->call, &(struct http_reply){.status = end->status},
		                     &error);
	else if (end->error)
		api_error_from_transport(connection->call, end->error, &error);
	else
		error_set(&error, ERROR_NETWORK, "the server closed the connection (%d)",
		          end->code);
	call_end(connection->call, &error);
}

static void send_message(void *context, bool is_text, struct span message)
{
	struct port_connection *connection = context;
	if (connection->socket)
		(is_text ? websocket_send_text : websocket_send_binary)(connection->socket,
		                                                        message);
}

static void finish_pipe(void *context)
{
	port_pipe_finish(context);
}

static void connect_port(struct call *call, int port, int fd)
{
	static const struct websocket_callbacks callbacks = {
		.text = on_text, .binary = on_binary, .closed = on_closed};
	struct origin origin = call_origin(call);
	struct websocket_request request = {
		.origin = &origin,
		.path = route_in_full(call, route_format(call, "/ports/%d/connect", port)),
	};
	struct port_connection *connection = scope_alloc(call->scope, sizeof(*connection));
	connection->call = call;
	connection->pipe = (struct port_pipe){fd, send_message, connection};
	scope_on_destroy(call->scope, finish_pipe, &connection->pipe);
	connection->watch = loop_watch_create(call->scope, fd, on_ready, connection);
	connection->socket = websocket_open(call->scope, &request, &callbacks, connection);
	pump(connection, false);
}

const struct inspect_operations agent_inspect_operations = {list_processes, connect_port,
                                                            follow_ports};
