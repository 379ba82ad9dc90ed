#include "backend/wire/conduit.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/links.h"
#include "backend/wire/sandbox_api.h"
#include "backend/wire/translator.h"
#include "backend/wire/window.h"
#include "base/text.h"
#include "loop/loop.h"
#include "net/spare.h"
#include "term/terminal.h"

enum {
	REMINDER_INTERVAL_MS = 3000
};

struct connection {
	struct conduit conduit;
	const struct socket_route *route;
	struct translator translator;
	struct window window;
	struct loop_timer *reminder;
	bool ended;
};

static bool holds_program_back(const struct connection *connection)
{
	return connection->translator.exact && !connection->conduit.link->options.read_only;
}

static void send_acknowledgement(struct connection *connection)
{
	const struct window *window = &connection->window;
	conduit_send_frame(&connection->conduit, &(struct frame){.type = FRAME_ACK,
	                                                         .position = window->acknowledged,
	                                                         .window = window->size});
}

/* Called once the owner has dealt with the output, so that a slow owner slows the program. A
 * read-only one does not, but the Worker bounds what it may leave unacknowledged. */
static void acknowledge_output(struct connection *connection)
{
	uint64_t now_ms = loop_now(backend_loop(connection->conduit.link->backend));
	if (connection->translator.exact &&
	    window_advance(&connection->window, connection->translator.position, now_ms))
		send_acknowledgement(connection);
}

/* The agent stops waiting for a client that has been silent for 10 s. */
static void remind(void *context)
{
	struct connection *connection = context;
	if (connection->window.size > 0)
		send_acknowledgement(connection);
	loop_timer_start(connection->reminder, REMINDER_INTERVAL_MS);
}

static bool on_event(void *context, const struct link_event *event)
{
	struct connection *connection = context;
	struct link *link = connection->conduit.link;
	if (event->kind == LINK_READY) {
		link->options.read_only |= connection->translator.read_only;
		return conduit_announce(&connection->conduit, event);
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
	struct connection *connection = context;
	if (translator_text(&connection->translator, message))
		acknowledge_output(connection);
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct connection *connection = context;
	if (translator_binary(&connection->translator, piece, last))
		acknowledge_output(connection);
}

static void on_round_trip(void *context, uint64_t milliseconds)
{
	struct connection *connection = context;
	window_note_round_trip(&connection->window, milliseconds);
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
		api_end_job_missing(link->call);
	return missing;
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct connection *connection = context;
	struct link *link = connection->conduit.link;
	connection->conduit.socket = NULL;

	if (connection->route->explain_end(link, end))
		return;
	struct error error;
	if (end->code == WEBSOCKET_CLOSE_NORMAL && connection->translator.ready &&
	    !connection->translator.exact && !connection->translator.collecting) {
		api_get_job(link->call, end_by_snapshot);
	} else if (end->code == CLOSE_SERVER_ERROR && text_equals(end->reason, "Terminal error")) {
		error_set(&error, ERROR_REMOTE, "the terminal failed in the sandbox");
		link_end(link, LINK_FAILED, &error);
	} else {
		conduit_end(&connection->conduit, end);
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
		if (options->history_lines > 0)
			buffer_printf(&query, "&history=%d", options->history_lines);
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

void socket_link_open(struct link *link, const struct socket_route *route)
{
	static const struct websocket_callbacks callbacks = {
		.text = on_text,
		.binary = on_binary,
		.round_trip = on_round_trip,
		.closed = on_closed,
	};
	struct connection *connection = scope_alloc(link->scope, sizeof(*connection));
	connection->route = route;
	connection->reminder = loop_timer_create(link->scope, remind, connection);
	connection->translator.sink = on_event;
	connection->translator.context = connection;
	connection->translator.resuming = link->options.resume != NULL;

	struct origin origin = call_origin(link->call);
	struct websocket_request request = {.origin = &origin,
	                                    .spare = call_endpoint(link->call)->spare,
	                                    .path = connect_route(link, route->path)};
	conduit_open(&connection->conduit, link, &request, &callbacks);
}

void socket_link_prepare(struct call *call)
{
	struct origin origin = call_origin(call);
	if (origin.url)
		spare_open(backend_scope(call->backend), &origin, &call_endpoint(call)->spare);
	call_end(call, NULL);
}

static void open_socket(struct link *link)
{
	struct socket_route *route = scope_alloc(link->scope, sizeof(*route));
	route->path = route_in_full(link->call, route_of_job(link->call, "/connect"));
	route->explain_end = explain_missing;
	socket_link_open(link, route);
}

void socket_link_close(struct link *link)
{
	struct connection *connection = link->connection;
	if (!connection)
		return;
	/* Otherwise the agent would hold the program back for a while, in case we return. */
	if (connection->translator.exact && !connection->ended)
		conduit_send_frame(&connection->conduit, &(struct frame){.type = FRAME_LEAVE});
	translator_finish(&connection->translator);
}

static void end_input(struct link *link)
{
	conduit_send_frame(link->connection, &(struct frame){.type = FRAME_EOF});
}

static void set_colors(struct link *link, const struct terminal_colors *colors)
{
	struct connection *connection = link->connection;
	if (!connection->translator.exact)
		return;
	struct frame frame = {.type = FRAME_COLORS};
	frame.colors.foreground = (int32_t)colors->foreground;
	frame.colors.background = (int32_t)colors->background;
	frame.colors.cursor = (int32_t)colors->cursor;
	frame.colors.palette_count = COUNT_OF(colors->palette);
	for (size_t i = 0; i < COUNT_OF(colors->palette); i++)
		frame.colors.palette[i] = (int32_t)colors->palette[i];
	conduit_send_frame(&connection->conduit, &frame);
}

static void pause_socket(struct link *link, bool paused)
{
	struct connection *connection = link->connection;
	conduit_pause(link, paused);
	if (!paused)
		loop_timer_stop(connection->reminder);
	else if (holds_program_back(connection) && !loop_timer_running(connection->reminder))
		loop_timer_start(connection->reminder, REMINDER_INTERVAL_MS);
}

const struct link_operations socket_link_operations = {
	.open = open_socket,
	.close = socket_link_close,
	.send = conduit_send,
	.end_input = end_input,
	.unsent = conduit_unsent,
	.ping = conduit_ping,
	.resize = conduit_resize,
	.set_colors = set_colors,
	.pause = pause_socket,
};
