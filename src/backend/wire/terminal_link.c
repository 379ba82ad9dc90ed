#include "backend/wire/endpoint.h"
#include "backend/wire/flow_window.h"
#include "backend/wire/frame_decoder.h"
#include "backend/wire/link_socket.h"
#include "backend/wire/links.h"
#include "backend/wire/record_link.h"
#include "backend/wire/sandbox_api.h"
#include "base/text.h"
#include "loop/loop.h"
#include "net/preconnect.h"
#include "term/wire_colors.h"

enum {
	REMINDER_INTERVAL_MS = 3000
};

struct terminal_link {
	struct link_socket socket;
	const struct terminal_route *route;
	struct frame_decoder decoder;
	struct flow_window window;
	struct loop_timer *reminder;
	bool ended;
};

static bool holds_program_back(const struct terminal_link *connection)
{
	return connection->decoder.extended && !connection->socket.link->options.read_only;
}

static void send_acknowledgement(struct terminal_link *connection)
{
	const struct flow_window *window = &connection->window;
	link_socket_send_frame(&connection->socket,
	                       &(struct frame){.type = FRAME_ACK,
	                                       .position = window->acknowledged,
	                                       .window = window->size});
}

/* Called once the owner has dealt with the output, so that a slow owner slows the program. A
 * read-only one does not, but the Worker bounds what it may leave unacknowledged. */
static void acknowledge_output(struct terminal_link *connection)
{
	uint64_t now_ms = loop_now(backend_loop(connection->socket.link->backend));
	if (connection->decoder.extended &&
	    flow_window_advance(&connection->window, connection->decoder.position, now_ms))
		send_acknowledgement(connection);
}

/* The agent stops waiting for a client that has been silent for 10 s. */
static void remind(void *context)
{
	struct terminal_link *connection = context;
	if (connection->window.size > 0)
		send_acknowledgement(connection);
	loop_timer_start(connection->reminder, REMINDER_INTERVAL_MS);
}

static bool on_event(void *context, const struct link_event *event)
{
	struct terminal_link *connection = context;
	struct link *link = connection->socket.link;
	if (event->kind == LINK_READY) {
		link->options.read_only |= connection->decoder.read_only;
		/* A Worker of release 0.1 passes on no probe from a share link or a read-only
		 * token. */
		bool filtered =
			link->options.read_only || backend_can(link->backend, IS_ONE_TERMINAL);
		link_socket_start_probing(&connection->socket, !filtered);
		return link_socket_announce(&connection->socket, event);
	}
	if (event->kind == LINK_SIZE && link->options.job.kind == JOB_PROCESS)
		return true;
	if (event->kind == LINK_LIVE && link->options.until_now) {
		link_end(link, LINK_FINISHED, NULL);
		return false;
	}
	connection->ended = event->kind == LINK_CLOSED;
	return link_emit(link, event);
}

static void on_text(void *context, struct span message)
{
	struct terminal_link *connection = context;
	if (frame_decoder_text(&connection->decoder, message))
		acknowledge_output(connection);
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct terminal_link *connection = context;
	if (frame_decoder_binary(&connection->decoder, piece, last))
		acknowledge_output(connection);
}

/* A normal close with no `exit` means that we were past it; the snapshot has the status. */
static void end_by_snapshot(struct call *call, struct job *job)
{
	struct link *link = call->link;
	if (!job->exited)
		call_fail(call, ERROR_NETWORK, "the server closed the connection");
	else if (link_emit(link, &(struct link_event){.kind = LINK_EXIT, .exit = job->exit}))
		link_end(link, LINK_FINISHED, NULL);
}

static bool explain_missing(struct link *link, const struct websocket_end *end)
{
	bool missing = end->status == 404 || end->code == CLOSE_POLICY;
	if (missing)
		record_link_open(link, api_end_job_missing);
	return missing;
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct terminal_link *connection = context;
	struct link *link = connection->socket.link;
	connection->socket.websocket = NULL;

	if (connection->route->explain_end(link, end))
		return;
	struct error error;
	if (end->code == WEBSOCKET_CLOSE_NORMAL && connection->decoder.ready &&
	    !connection->decoder.extended && !connection->decoder.collecting) {
		api_get_job(link->call, end_by_snapshot);
	} else if (end->code == CLOSE_SERVER_ERROR && text_equals(end->reason, "Terminal error")) {
		error_set(&error, ERROR_REMOTE, "the terminal failed in the sandbox");
		link_end(link, LINK_FAILED, &error);
	} else {
		link_socket_end(&connection->socket, end);
	}
}

/* No size is given here: with one, a bridge refuses to replay a terminal that has exited. */
static const char *connect_route(const struct link *link, const char *path)
{
	const struct link_options *options = &link->options;
	struct call *call = link->call;
	const char *resume = options->resume ? route_escape(call, options->resume) : NULL;
	struct buffer query = {0};
	buffer_append_text(&query, path);
	if (backend_can(link->backend, CAN_RESTORE_SCREEN)) {
		buffer_printf(&query, "?stream=1&lz4=1&view=%s", options->raw ? "raw" : "screen");
		if (options->writer)
			buffer_printf(&query, "&client=%s", route_escape(call, options->writer));
		if (resume)
			buffer_printf(&query, "&position=%s", resume);
		if (options->history_lines != 0)
			buffer_printf(&query, "&history=%d",
			              options->history_lines < 0 ? 0 : options->history_lines);
		if (options->read_only && options->passive)
			buffer_append_text(&query, "&watcher=1");
		if (options->read_only)
			buffer_append_text(&query, "&readonly=1");
		else if (options->answers)
			buffer_append_text(&query, "&answers=1");
	} else if (resume) {
		buffer_printf(&query, "?cursor=%s", resume);
	}
	const char *route = scope_strdup(call->scope, buffer_text(&query));
	buffer_finish(&query);
	return route;
}

void terminal_link_open(struct link *link, const struct terminal_route *route)
{
	static const struct websocket_callbacks callbacks = {
		.text = on_text,
		.binary = on_binary,
		.closed = on_closed,
	};
	struct terminal_link *connection = scope_alloc(link->scope, sizeof(*connection));
	connection->route = route;
	connection->reminder = loop_timer_create(link->scope, remind, connection);
	connection->decoder.sink = on_event;
	connection->socket.flow_window = &connection->window;
	connection->decoder.answered = link_socket_take_answer;
	connection->decoder.context = connection;
	connection->decoder.resuming = link->options.resume != NULL;

	struct origin origin = call_origin(link->call);
	struct websocket_request request = {.origin = &origin,
	                                    .preconnection =
	                                            call_endpoint(link->call)->preconnection,
	                                    .path = connect_route(link, route->path)};
	link_socket_open(&connection->socket, link, &request, &callbacks, true);
}

void terminal_link_prepare(struct call *call)
{
	struct origin origin = call_origin(call);
	preconnect_open(backend_scope(call->backend), &origin, &call_endpoint(call)->preconnection);
	call_end(call, NULL);
}

static void open_socket(struct link *link)
{
	struct terminal_route *route = scope_alloc(link->scope, sizeof(*route));
	route->path = route_in_full(link->call, route_of_job(link->call, "/connect"));
	route->explain_end = explain_missing;
	terminal_link_open(link, route);
}

void terminal_link_close(struct link *link)
{
	struct terminal_link *connection = link->connection;
	if (!connection)
		return;
	/* Otherwise the agent would hold the program back for a while, in case we return. */
	if (connection->decoder.extended && !connection->ended)
		link_socket_send_frame(&connection->socket, &(struct frame){.type = FRAME_LEAVE});
	frame_decoder_finish(&connection->decoder);
}

static void end_input(struct link *link)
{
	link_socket_send_frame(link->connection, &(struct frame){.type = FRAME_EOF});
}

static void set_colors(struct link *link, const struct terminal_colors *colors)
{
	struct terminal_link *connection = link->connection;
	if (!connection->decoder.extended)
		return;
	struct frame frame = {.type = FRAME_COLORS, .colors = wire_colors_from(colors)};
	link_socket_send_frame(&connection->socket, &frame);
}

static void pause_socket(struct link *link, bool paused)
{
	struct terminal_link *connection = link->connection;
	link_socket_pause(link, paused);
	if (!paused)
		loop_timer_stop(connection->reminder);
	else if (holds_program_back(connection) && !loop_timer_running(connection->reminder))
		loop_timer_start(connection->reminder, REMINDER_INTERVAL_MS);
}

const struct link_operations terminal_link_operations = {
	.open = open_socket,
	.close = terminal_link_close,
	.send = link_socket_send,
	.end_input = end_input,
	.resize = link_socket_resize,
	.set_colors = set_colors,
	.pause = pause_socket,
};
