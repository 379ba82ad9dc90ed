#include "backend/wire/link_socket.h"

#include "backend/wire/api_error.h"

enum {
	/* Far below the 16 MiB at which a bridge drops the connection. */
	INPUT_MESSAGE_MAX_LENGTH = 64 * 1024
};

static void on_drained(void *context)
{
	struct link_socket *socket = context;
	if (socket->ready)
		link_emit(socket->link, &(struct link_event){.kind = LINK_DRAINED});
}

static bool tell_round_trip(struct link_socket *socket)
{
	struct link_event event = {.kind = LINK_ROUND_TRIP, .round_trip_ms = socket->round_trip_ms};
	return !socket->ready || !socket->measured || link_emit(socket->link, &event);
}

static void on_round_trip(void *context, uint64_t milliseconds)
{
	struct link_socket *socket = context;
	if (socket->note_round_trip)
		socket->note_round_trip(socket, milliseconds);
	socket->measured = true;
	socket->round_trip_ms = (unsigned)milliseconds;
	tell_round_trip(socket);
}

void link_socket_open(struct link_socket *socket, struct link *link,
                      const struct websocket_request *request,
                      const struct websocket_callbacks *callbacks)
{
	struct websocket_callbacks *all = scope_alloc(link->scope, sizeof(*all));
	*all = *callbacks;
	all->drained = on_drained;
	all->round_trip = on_round_trip;
	link->connection = socket;
	socket->link = link;
	socket->note_round_trip = callbacks->round_trip;
	socket->websocket = websocket_open(link->scope, request, all, socket);
}

bool link_socket_announce(struct link_socket *socket, const struct link_event *ready)
{
	if (socket->ready)
		return true;
	socket->ready = true;
	return link_emit(socket->link, ready ? ready : &(struct link_event){.kind = LINK_READY}) &&
	       tell_round_trip(socket);
}

bool link_socket_deliver(struct link_socket *socket, struct span output)
{
	return link_emit(socket->link, &(struct link_event){.kind = LINK_OUTPUT, .bytes = output});
}

void link_socket_send_frame(struct link_socket *socket, const struct frame *frame)
{
	if (!socket->websocket)
		return;
	struct buffer text = {0};
	frame_format(&text, frame);
	websocket_send_text(socket->websocket, buffer_span(&text));
	buffer_finish(&text);
}

void link_socket_end(struct link_socket *socket, const struct websocket_end *end)
{
	struct call *call = socket->link->call;
	struct error error;
	if (end->status != 0) {
		struct http_reply reply = {.status = end->status,
		                           .body = span_of(""),
		                           .retry_after_ms = end->retry_after_ms};
		api_error_from_reply(call, &reply, &error);
	} else if (end->error) {
		api_error_from_transport(call, end->error, &error);
	} else {
		error_set(&error, ERROR_NETWORK, "the server closed the connection (%d%s%s)",
		          end->code, *end->reason ? ": " : "", end->reason);
	}
	call_end(call, &error);
}

void link_socket_send(struct link *link, struct span bytes)
{
	struct link_socket *socket = link->connection;
	while (socket->websocket && bytes.length > 0) {
		websocket_send_binary(socket->websocket,
		                      span_first(bytes, INPUT_MESSAGE_MAX_LENGTH));
		bytes = span_after(bytes, INPUT_MESSAGE_MAX_LENGTH);
	}
}

size_t link_socket_unsent(const struct link *link)
{
	const struct link_socket *socket = link->connection;
	return socket->websocket ? websocket_queued(socket->websocket) : 0;
}

void link_socket_ping(struct link *link)
{
	struct link_socket *socket = link->connection;
	if (socket->websocket)
		websocket_ping(socket->websocket);
}

void link_socket_resize(struct link *link, int cols, int rows)
{
	link_socket_send_frame(link->connection,
	                       &(struct frame){.type = FRAME_RESIZE, .cols = cols, .rows = rows});
}

void link_socket_pause(struct link *link, bool paused)
{
	struct link_socket *socket = link->connection;
	if (socket->websocket && paused)
		websocket_pause(socket->websocket);
	else if (socket->websocket)
		websocket_resume(socket->websocket);
}
