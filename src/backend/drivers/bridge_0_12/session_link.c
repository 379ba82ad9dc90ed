/* A PTY's socket: the whole backlog, then `ready`, then bare output. There is no way to resume. */
#include "backend/drivers/bridge_0_12/driver.h"
#include "backend/drivers/bridge_0_12/exec.h"
#include "backend/drivers/bridge_0_12/exit_mark.h"
#include "backend/drivers/bridge_0_12/records.h"
#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/link_socket.h"

enum {
	/* The bridge cuts its backlog to this, and does not say so. */
	FULL_BACKLOG = 256 * 1024,
	BACKLOG_MAX_LENGTH = 16 * FULL_BACKLOG,
};

struct pty_connection {
	struct link_socket socket;
	struct exit_scanner scanner;
	struct buffer backlog;
};

const char *bridge_0_12_pty_route(struct call *call, const char *id)
{
	const char *escaped = route_escape(call, id);
	return route_in_full(call,
	                     route_format(call, "/pty?session=%s&shell=" JOBS_FOLDER "/%s/run",
	                                  escaped, escaped));
}

/* Returns whether the link is still open. */
static bool deliver(struct pty_connection *connection, struct span bytes)
{
	struct buffer output = {0};
	int status = exit_scanner_write(&connection->scanner, bytes, &output);
	bool open = link_socket_deliver(&connection->socket, buffer_span(&output));
	buffer_finish(&output);
	if (open && status >= 0)
		bridge_0_12_end_with_exit(connection->socket.link, runner_exit_status(status));
	return open && status < 0;
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct pty_connection *connection = context;
	if (connection->socket.ready)
		deliver(connection, piece);
	else if (connection->backlog.length + piece.length <= BACKLOG_MAX_LENGTH)
		buffer_append_span(&connection->backlog, piece);
	else
		call_fail_bad_reply(connection->socket.link->call, "a terminal's backlog");
}

static void on_ready(struct pty_connection *connection)
{
	struct link *link = connection->socket.link;
	struct buffer backlog = connection->backlog;
	connection->backlog = (struct buffer){0};
	link_socket_start_probing(&connection->socket, true);
	if (link_socket_announce(&connection->socket, NULL) &&
	    (backlog.length < FULL_BACKLOG ||
	     link_emit(link, &(struct link_event){.kind = LINK_GAP})) &&
	    deliver(connection, buffer_span(&backlog)))
		link_emit(link, &(struct link_event){.kind = LINK_LIVE});
	buffer_finish(&backlog);
}

static void end_pty_gone(struct call *call, struct span output)
{
	records_note_gone(call, call->job.id);
	call_fail(call, ERROR_NOT_FOUND, "sandbox \"%s\" no longer has this session",
	          call->sandbox);
}

static void on_text(void *context, struct span message)
{
	struct pty_connection *connection = context;
	struct link_socket *socket = &connection->socket;
	struct frame frame;
	if (!frame_parse(message, &frame))
		return;
	if (socket->ready) {
		if (frame.type == FRAME_ERROR)
			link_socket_take_answer(socket, &frame);
	} else if (frame.type == FRAME_READY) {
		on_ready(connection);
	} else if (frame.type == FRAME_ERROR) {
		/* The bridge had no such PTY, and found no runner to make one with. Why? */
		websocket_destroy(socket->websocket);
		socket->websocket = NULL;
		const char *arguments[] = {socket->link->options.job.id, NULL};
		exec_run(socket->link->call, &(struct exec_request){FIND_JOB, arguments},
		         end_pty_gone);
	}
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct link_socket *socket = context;
	struct call *call = socket->link->call;
	socket->websocket = NULL;
	if (end->code != WEBSOCKET_CLOSE_NORMAL) {
		link_socket_end(socket, end);
		return;
	}
	/* This is how a deletion looks, and to reconnect would undo it. */
	call_fail(call, ERROR_STOPPED,
	          "sandbox \"%s\" has stopped, and the session is gone with it", call->sandbox);
}

static void open_link(struct link *link)
{
	static const struct websocket_callbacks callbacks = {
		.text = on_text, .binary = on_binary, .closed = on_closed};
	if (bridge_0_12_refuse_passive(link))
		return;
	struct pty_connection *connection = scope_alloc(link->scope, sizeof(*connection));
	struct origin origin = call_origin(link->call);
	struct websocket_request request = {
		.origin = &origin, .path = bridge_0_12_pty_route(link->call, link->options.job.id)};
	exit_scanner_init(&connection->scanner, link->options.job.id);
	link_socket_open(&connection->socket, link, &request, &callbacks, true);
}

static void close_link(struct link *link)
{
	struct pty_connection *connection = link->connection;
	if (!connection)
		return;
	exit_scanner_finish(&connection->scanner);
	buffer_finish(&connection->backlog);
}

const struct link_operations bridge_0_12_session_link_operations = {
	.open = open_link,
	.close = close_link,
	.send = link_socket_send,
	.resize = link_socket_resize,
	.pause = link_socket_pause,
};
