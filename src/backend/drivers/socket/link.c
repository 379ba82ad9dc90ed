/*
 * The three dialects tell themselves apart as they go. createTerminal sends `ready`, and then a
 * header before each binary message. 0.12 sends its backlog, `ready`, and then bare output. The
 * SDK 1.0 example sends bare output alone. So binary with no header is simply output.
 *
 * Only a server that says `ready` is probed: any other might take the probe for a size, or for
 * keys.
 */
#include "backend/drivers/socket/link.h"

#include <string.h>

#include "backend/wire/endpoint.h"
#include "backend/wire/frame_decoder.h"
#include "backend/wire/link_socket.h"
#include "backend/wire/request.h"
#include "base/text.h"
#include "base/units.h"
#include "loop/loop.h"

enum {
	/* 0.12 drops input that comes before `ready`, and a bare server never says it. */
	READY_TIMEOUT_MS = 2000,
	/* A bare server does not mark the end of its first painting of the screen. */
	BARE_REPLAY_MS = 300,
	/* For a server that says `ready`, and then neither answers a probe nor sends anything. */
	ANSWER_TIMEOUT_MS = 2000,
	BARE_MAX_SIZE = 500,
};

struct application_connection {
	struct link_socket socket;
	struct frame_decoder decoder;
	struct loop_timer *replay_timer; /* ends the replay where the server does not */
	bool saw_bare_output;
	int cols, rows; /* last asked for */
};

static void resize(struct link *link, int cols, int rows)
{
	struct application_connection *connection = link->connection;
	connection->cols = cols;
	connection->rows = rows;
	if (!connection->decoder.ready) {
		cols = cols < BARE_MAX_SIZE ? cols : BARE_MAX_SIZE;
		rows = rows < BARE_MAX_SIZE ? rows : BARE_MAX_SIZE;
	}
	link_socket_resize(link, cols, rows);
}

static bool end_replay(struct application_connection *connection)
{
	bool was_live = connection->decoder.live;
	connection->decoder.live = true;
	return was_live ||
	       link_emit(connection->socket.link, &(struct link_event){.kind = LINK_LIVE});
}

static void on_replay_timer(void *context)
{
	struct application_connection *connection = context;
	if (connection->socket.paused)
		loop_timer_start(connection->replay_timer, BARE_REPLAY_MS);
	else
		end_replay(connection);
}

static bool on_ready(struct application_connection *connection)
{
	link_socket_start_probing(&connection->socket, false);
	if (!connection->socket.ready) {
		loop_timer_start(connection->replay_timer, ANSWER_TIMEOUT_MS);
		return link_socket_announce(&connection->socket, NULL);
	}
	if (connection->cols > 0)
		resize(connection->socket.link, connection->cols, connection->rows);
	/* What came before it was the backlog. */
	return end_replay(connection);
}

static bool on_decoded(void *context, const struct link_event *event)
{
	struct application_connection *connection = context;
	if (event->kind == LINK_READY)
		return on_ready(connection);
	return link_emit(connection->socket.link, event);
}

static void on_text(void *context, struct span message)
{
	struct application_connection *connection = context;
	struct link *link = connection->socket.link;
	struct frame frame;
	/* An application may have messages of its own. */
	if (!frame_parse(message, &frame))
		return;

	const char *resume = link->options.resume;
	if (frame.type == FRAME_READY && resume && !text_equals(frame.cursor, resume)) {
		struct error error;
		error_set(&error, ERROR_REMOTE, "the application does not pass the cursor on");
		link_end(link, LINK_RESUME_REFUSED, &error);
	} else if (connection->decoder.ready || frame.type == FRAME_READY ||
	           frame.type == FRAME_ERROR) {
		frame_decoder_text(&connection->decoder, message);
	}
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct application_connection *connection = context;
	if (connection->decoder.collecting) {
		loop_timer_start(connection->replay_timer, ANSWER_TIMEOUT_MS);
		frame_decoder_binary(&connection->decoder, piece, last);
		return;
	}
	connection->saw_bare_output = true;
	/* The first message may be a backlog, however long it takes. After `ready` none is. */
	if (last && !loop_timer_running(connection->replay_timer))
		loop_timer_start(connection->replay_timer, BARE_REPLAY_MS);
	if (link_socket_announce(&connection->socket, NULL) &&
	    (!connection->decoder.ready || end_replay(connection)))
		link_socket_deliver(&connection->socket, piece);
}

static void on_ready_timeout(void *context)
{
	struct application_connection *connection = context;
	struct link_socket *socket = &connection->socket;
	/* A server that gave us a cursor will say `ready`. */
	if (!socket->websocket || socket->ready || socket->link->options.resume)
		return;
	loop_timer_start(connection->replay_timer, BARE_REPLAY_MS);
	link_socket_announce(socket, NULL);
}

static void on_opened(void *context)
{
	struct link_socket *socket = context;
	loop_timer_start(loop_timer_create(socket->link->scope, on_ready_timeout, socket),
	                 READY_TIMEOUT_MS);
}

/* The example's reason is "Terminal closed with code 3". */
static void end_normally(struct link_socket *socket, const char *reason)
{
	struct link *link = socket->link;
	const char *space = strrchr(reason, ' ');
	uint64_t code;
	bool has_code = parse_number(span_of(space ? space + 1 : reason), UINT8_MAX, &code);
	if (!link_socket_announce(socket, NULL))
		return;
	if (!has_code ||
	    link_emit(link, &(struct link_event){.kind = LINK_EXIT, .exit.code = (int)code}))
		link_end(link, LINK_FINISHED, NULL);
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct application_connection *connection = context;
	struct link_socket *socket = &connection->socket;
	struct call *call = socket->link->call;
	bool is_0_12 = connection->decoder.ready && connection->saw_bare_output;
	socket->websocket = NULL;

	if (end->status == 404 || end->code == CLOSE_POLICY)
		call_fail(call, ERROR_NOT_FOUND, "%s has no terminal at that URL (%d)",
		          backend_name(call->backend), end->status ? end->status : end->code);
	else if (end->code == WEBSOCKET_CLOSE_NORMAL)
		end_normally(socket, end->reason);
	else if (is_0_12 && end->code == CLOSE_SERVER_ERROR &&
	         text_equals(end->reason, "Internal error"))
		link_end(socket->link, LINK_FINISHED,
		         NULL); /* its answer to input for a dead shell */
	else
		link_socket_end(socket, end);
}

static void open_link(struct link *link)
{
	static const struct websocket_callbacks callbacks = {
		.opened = on_opened, .text = on_text, .binary = on_binary, .closed = on_closed};
	struct call *call = link->call;
	const char *resume = link->options.resume;
	struct application_connection *connection = scope_alloc(link->scope, sizeof(*connection));
	connection->replay_timer = loop_timer_create(link->scope, on_replay_timer, connection);
	connection->decoder = (struct frame_decoder){.sink = on_decoded,
	                                             .answered = link_socket_take_answer,
	                                             .context = connection,
	                                             .resuming = resume};

	struct origin origin = call_origin(call);
	int origin_length = (int)url_origin_length(origin.url);
	const char *rest = origin.url + origin_length;
	const char *path = route_format(call, "%s%s", *rest == '/' ? "" : "/", rest);
	if (resume)
		path = route_format(call, "%s%ccursor=%s", path, strchr(path, '?') ? '&' : '?',
		                    route_escape(call, resume));
	origin.url = route_format(call, "%.*s", origin_length, origin.url);
	link_socket_open(&connection->socket, link,
	                 &(struct websocket_request){.origin = &origin, .path = path}, &callbacks,
	                 false);
}

static void close_link(struct link *link)
{
	frame_decoder_finish(&((struct application_connection *)link->connection)->decoder);
}

const struct link_operations application_link_operations = {
	.open = open_link,
	.close = close_link,
	.send = link_socket_send,
	.resize = resize,
	.pause = link_socket_pause,
};
