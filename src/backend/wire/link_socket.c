#include "backend/wire/link_socket.h"

#include <string.h>

#include "backend/wire/api_error.h"
#include "backend/wire/record_link.h"
#include "loop/loop.h"

enum {
	/* Far below the 16 MiB at which a bridge drops the connection. */
	INPUT_MESSAGE_MAX_LENGTH = 64 * 1024
};

/*
 * No terminal can have this size, so every release of the agent and of both bridges refuses it and
 * does nothing else. A frame of an unknown type would be ignored by all but one of them, and text
 * that is not JSON would fill a bridge's log.
 */
static const char probe_text[] = "{\"type\":\"resize\",\"cols\":0,\"rows\":0}";

static uint64_t now_ms(const struct link_socket *socket)
{
	return loop_now(backend_loop(socket->link->backend));
}

static void send_probe(struct link_socket *socket, bool timed)
{
	if (!socket->websocket || socket->probe_count == PROBE_LIMIT)
		return;
	socket->probes[socket->probe_count++] = (struct link_probe){
		.sent_at_ms = timed && !socket->paused ? now_ms(socket) : 0,
		.input_sent = socket->input_sent,
	};
	socket->input_probed = socket->input_sent;
	websocket_send_text(socket->websocket, span_of(probe_text));
}

static void on_heartbeat(void *context)
{
	struct link_socket *socket = context;
	if (socket->ready)
		send_probe(socket, true);
}

static void rely_on_probes(struct link_socket *socket, bool rely)
{
	socket->answers_probes = rely;
	websocket_replace_pings(socket->websocket, rely ? on_heartbeat : NULL);
}

static void confirm_input(struct link_socket *socket)
{
	if (socket->counts_input || socket->input_probed == socket->input_sent)
		return;
	if (socket->answers_probes)
		send_probe(socket, false);
	else
		loop_timer_start(socket->sent_timer, 0);
}

static void report_input_sent(void *context)
{
	struct link_socket *socket = context;
	if (!socket->answers_probes && socket->input_sent > 0 && socket->websocket &&
	    websocket_queued(socket->websocket) == 0)
		link_emit(socket->link, &(struct link_event){.kind = LINK_INPUT_SENT,
		                                             .input_offset = socket->input_sent});
}

void link_socket_start_probing(struct link_socket *socket, bool sure_to_answer)
{
	rely_on_probes(socket, sure_to_answer);
	send_probe(socket, true);
}

bool link_socket_take_answer(void *context, const struct frame *answer)
{
	struct link_socket *socket = context;
	if (socket->probe_count == 0)
		return true;
	struct link_probe probe = socket->probes[0];
	memmove(socket->probes, socket->probes + 1, --socket->probe_count * sizeof(probe));
	rely_on_probes(socket, true);
	confirm_input(socket);

	struct link_event taken = {.kind = LINK_INPUT_TAKEN, .input_offset = probe.input_sent};
	if (!socket->counts_input && !link_emit(socket->link, &taken))
		return false;
	if (probe.sent_at_ms == 0)
		return true;
	socket->measured = true;
	struct link_event round_trip = {.kind = LINK_ROUND_TRIP};
	round_trip.round_trip_ms = (unsigned)(now_ms(socket) - probe.sent_at_ms);
	if (socket->flow_window)
		flow_window_note_round_trip(socket->flow_window, round_trip.round_trip_ms);
	round_trip.round_trip_ms += answer->relay_ms;
	return link_emit(socket->link, &round_trip);
}

void link_socket_open(struct link_socket *socket, struct link *link,
                      const struct websocket_request *request,
                      const struct websocket_callbacks *callbacks, bool says_ready)
{
	struct websocket_callbacks all = *callbacks;
	all.drained = report_input_sent;
	link->connection = socket;
	socket->link = link;
	socket->sent_timer = loop_timer_create(link->scope, report_input_sent, socket);
	socket->websocket = websocket_open(link->scope, request, &all, socket);
	rely_on_probes(socket, says_ready);
	if (backend_can(link->backend, IS_NEARBY))
		websocket_ping_seldom(socket->websocket);
}

bool link_socket_announce(struct link_socket *socket, const struct link_event *ready)
{
	if (socket->ready)
		return true;
	socket->ready = true;
	socket->counts_input = ready && ready->can.count_input;
	return link_emit(socket->link, ready ? ready : &(struct link_event){.kind = LINK_READY});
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

static void end_as_gone(struct call *call)
{
	struct error error;
	api_error_agent_gone(call, &error);
	call_end(call, &error);
}

void link_socket_end(struct link_socket *socket, const struct websocket_end *end)
{
	struct call *call = socket->link->call;
	struct error error;
	if (end->status == 410 && call->origin && call->origin->kind == ORIGIN_COMMAND) {
		record_link_open(socket->link, end_as_gone);
		return;
	}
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
	socket->input_sent += bytes.length;
	for (; socket->websocket && bytes.length > 0;
	     bytes = span_after(bytes, INPUT_MESSAGE_MAX_LENGTH))
		websocket_send_binary(socket->websocket,
		                      span_first(bytes, INPUT_MESSAGE_MAX_LENGTH));
	confirm_input(socket);
}

void link_socket_resize(struct link *link, int cols, int rows)
{
	link_socket_send_frame(link->connection,
	                       &(struct frame){.type = FRAME_RESIZE, .cols = cols, .rows = rows});
}

void link_socket_pause(struct link *link, bool paused)
{
	struct link_socket *socket = link->connection;
	if (!socket->websocket || paused == socket->paused)
		return;
	socket->paused = paused;
	if (paused) {
		for (size_t i = 0; i < socket->probe_count; i++)
			socket->probes[i].sent_at_ms = 0;
		websocket_pause(socket->websocket);
		return;
	}
	websocket_resume(socket->websocket);
	if (socket->answers_probes && !socket->measured)
		send_probe(socket, true);
}
