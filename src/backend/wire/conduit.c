#include "backend/wire/conduit.h"

#include "backend/wire/api_error.h"

enum {
	/* Far below the 16 MiB at which a bridge drops the connection. */
	INPUT_MESSAGE_MAX_LENGTH = 64 * 1024
};

static void on_drained(void *context)
{
	struct conduit *conduit = context;
	if (conduit->ready)
		link_emit(conduit->link, &(struct link_event){.kind = LINK_DRAINED});
}

static bool tell_round_trip(struct conduit *conduit)
{
	struct link_event event = {.kind = LINK_ROUND_TRIP,
	                           .round_trip_ms = conduit->round_trip_ms};
	return !conduit->ready || !conduit->measured || link_emit(conduit->link, &event);
}

static void on_round_trip(void *context, uint64_t milliseconds)
{
	struct conduit *conduit = context;
	if (conduit->note_round_trip)
		conduit->note_round_trip(conduit, milliseconds);
	conduit->measured = true;
	conduit->round_trip_ms = (unsigned)milliseconds;
	tell_round_trip(conduit);
}

void conduit_open(struct conduit *conduit, struct link *link,
                  const struct websocket_request *request,
                  const struct websocket_callbacks *callbacks)
{
	struct websocket_callbacks *all = scope_alloc(link->scope, sizeof(*all));
	*all = *callbacks;
	all->drained = on_drained;
	all->round_trip = on_round_trip;
	link->connection = conduit;
	conduit->link = link;
	conduit->note_round_trip = callbacks->round_trip;
	conduit->socket = websocket_open(link->scope, request, all, conduit);
}

bool conduit_announce(struct conduit *conduit, const struct link_event *ready)
{
	if (conduit->ready)
		return true;
	conduit->ready = true;
	return link_emit(conduit->link, ready ? ready : &(struct link_event){.kind = LINK_READY}) &&
	       tell_round_trip(conduit);
}

bool conduit_deliver(struct conduit *conduit, struct span output)
{
	return link_emit(conduit->link, &(struct link_event){.kind = LINK_OUTPUT, .bytes = output});
}

void conduit_send_frame(struct conduit *conduit, const struct frame *frame)
{
	if (!conduit->socket)
		return;
	struct buffer text = {0};
	frame_format(&text, frame);
	websocket_send_text(conduit->socket, buffer_span(&text));
	buffer_finish(&text);
}

void conduit_end(struct conduit *conduit, const struct websocket_end *end)
{
	struct call *call = conduit->link->call;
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

void conduit_send(struct link *link, struct span bytes)
{
	struct conduit *conduit = link->connection;
	while (conduit->socket && bytes.length > 0) {
		websocket_send_binary(conduit->socket, span_first(bytes, INPUT_MESSAGE_MAX_LENGTH));
		bytes = span_after(bytes, INPUT_MESSAGE_MAX_LENGTH);
	}
}

size_t conduit_unsent(const struct link *link)
{
	const struct conduit *conduit = link->connection;
	return conduit->socket ? websocket_queued(conduit->socket) : 0;
}

void conduit_ping(struct link *link)
{
	struct conduit *conduit = link->connection;
	if (conduit->socket)
		websocket_ping(conduit->socket);
}

void conduit_resize(struct link *link, int cols, int rows)
{
	conduit_send_frame(link->connection,
	                   &(struct frame){.type = FRAME_RESIZE, .cols = cols, .rows = rows});
}

void conduit_pause(struct link *link, bool paused)
{
	struct conduit *conduit = link->connection;
	if (conduit->socket && paused)
		websocket_pause(conduit->socket);
	else if (conduit->socket)
		websocket_resume(conduit->socket);
}
