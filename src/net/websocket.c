#include "net/websocket.h"

#include "base/log.h"
#include "base/text.h"
#include "loop/loop.h"
#include "net/preconnect.h"
#include "net/transport/curl_pipe.h"
#include "net/transport/piece_queue.h"
#include "net/transport/ws_codec.h"

enum {
	DEFAULT_TEXT_LIMIT = 1024 * 1024,
	DEFAULT_TIMEOUT_MS = 30 * 1000,
	/* So a link is found dead 12 to 18 seconds after its last sign of life. */
	PING_INTERVAL_MS = 6 * 1000,
	SELDOM_INTERVAL_MS = 60 * 1000,
	SILENT_INTERVALS_LIMIT = 2,
	LOGGED_TEXT_SIZE = 512,
};

struct websocket {
	struct scope *scope;
	struct websocket_callbacks callbacks;
	void *context;
	const struct destination *destination;
	struct curl_pipe *pipe;      /* NULL for a unix socket */
	struct ws_codec *codec;      /* NULL until there is a connection */
	struct loop_timer *deadline; /* for opening */
	struct loop_timer *heartbeat;
	struct loop_timer *dispatch;
	bool open;

	struct piece_queue outbox;
	size_t unsent; /* the size of a message that the kernel took only part of */
	bool backlogged;

	struct piece_queue inbox; /* what was already read when the pause began */
	struct buffer text;
	size_t text_limit;
	bool paused;

	bool ping_due;
	void (*instead_of_ping)(void *context);
	bool heard;
	bool pings_seldom;
	bool unanswered; /* nothing has come since the last message was sent */
	bool resting;    /* the heartbeat waits for the next minute */
	uint64_t pipe_received;
	unsigned silent_intervals;

	bool ended;
	struct websocket_end end;
	struct error error;
	char reason[256];
};

/* The first account of the end stands. It is reported once the inbox is empty. */
static void end(struct websocket *websocket, const struct error *error)
{
	if (websocket->ended)
		return;
	websocket->ended = true;
	if (error) {
		websocket->error = *error;
		websocket->end.error = &websocket->error;
	}
	loop_timer_stop(websocket->deadline);
	loop_timer_stop(websocket->heartbeat);
	loop_timer_start(websocket->dispatch, 0);
}

static void fail(struct websocket *websocket, enum error_kind kind, const char *what)
{
	struct error error;
	error_set(&error, kind, "%s %s", websocket->destination->label, what);
	end(websocket, &error);
}

static void report_end(struct websocket *websocket)
{
	if (websocket->end.error)
		log_debug("ws: %s", websocket->error.cause);
	else
		log_debug("ws < close %d %s", websocket->end.code, websocket->reason);
	struct scope_guard guard;
	scope_detach(websocket->scope);
	scope_guard_begin(&guard, websocket->scope);
	websocket->callbacks.closed(websocket->context, &websocket->end);
	if (scope_guard_end(&guard))
		scope_destroy(websocket->scope);
}

/* Binary messages are keys and output, and may hold passwords: only their sizes are logged. */
static void log_message(char direction, enum frame_kind kind, struct span bytes)
{
	if (kind == FRAME_KIND_TEXT && bytes.length > 0 && bytes.length <= LOGGED_TEXT_SIZE)
		log_debug("ws %c %.*s", direction, (int)bytes.length, bytes.data);
	else
		log_debug("ws %c %zu bytes", direction, bytes.length);
}

static void deliver_text(struct websocket *websocket, struct span bytes, bool last)
{
	if (bytes.length > websocket->text_limit - websocket->text.length) {
		/* It outranks an end that came behind it. */
		websocket->ended = false;
		piece_queue_finish(&websocket->inbox);
		fail(websocket, ERROR_LIMIT, "sent a text message that is too long");
		return;
	}
	buffer_append_span(&websocket->text, bytes);
	if (!last)
		return;
	/* Taken over, since the callback may destroy the websocket and still use it. */
	struct buffer text = websocket->text;
	websocket->text = (struct buffer){0};
	log_message('<', FRAME_KIND_TEXT, buffer_span(&text));
	if (websocket->callbacks.text)
		websocket->callbacks.text(websocket->context, buffer_span(&text));
	buffer_finish(&text);
}

static void deliver(struct websocket *websocket, enum frame_kind kind, struct span bytes, bool last)
{
	if (kind == FRAME_KIND_TEXT) {
		deliver_text(websocket, bytes, last);
	} else if (websocket->callbacks.binary) {
		log_message('<', kind, bytes);
		websocket->callbacks.binary(websocket->context, bytes, last);
	}
}

static void on_dispatch(void *context)
{
	struct websocket *websocket = context;
	struct scope_guard guard;
	scope_guard_begin(&guard, websocket->scope);
	for (struct piece *piece;
	     guard.scope && !websocket->paused && (piece = piece_queue_pop(&websocket->inbox));) {
		deliver(websocket, piece->kind, piece_bytes(piece), piece->last);
		piece_destroy(piece);
	}
	if (!scope_guard_end(&guard))
		return;
	if (websocket->ended && !(websocket->paused && websocket->open))
		report_end(websocket);
	else if (websocket->codec)
		ws_codec_set_reading(websocket->codec, !websocket->paused);
}

static bool can_send(const struct websocket *websocket)
{
	return websocket->open && !websocket->ended && !ws_codec_busy(websocket->codec);
}

/* All connections ping on the same beat, so that many idle ones wake us no more often than one. */
static void await_heartbeat(struct websocket *websocket, uint64_t interval_ms)
{
	uint64_t now = loop_now(scope_loop(websocket->scope));
	websocket->resting = interval_ms == SELDOM_INTERVAL_MS;
	loop_timer_start(websocket->heartbeat, interval_ms - now % interval_ms);
}

static void transmit(struct websocket *websocket, enum frame_kind kind, struct span message)
{
	log_message('>', kind, message);
	websocket->unanswered = true;
	if (websocket->resting)
		await_heartbeat(websocket, PING_INTERVAL_MS);
	ws_codec_send(websocket->codec, kind, message);
	websocket->unsent = ws_codec_busy(websocket->codec) ? message.length : 0;
}

static void flush(struct websocket *websocket)
{
	for (struct piece *piece;
	     can_send(websocket) && (piece = piece_queue_pop(&websocket->outbox));) {
		transmit(websocket, piece->kind, piece_bytes(piece));
		piece_destroy(piece);
	}
	if (websocket->ping_due && can_send(websocket)) {
		websocket->ping_due = false;
		ws_codec_send(websocket->codec, FRAME_KIND_PING, span_of(""));
	}
}

static void on_writable(void *context)
{
	struct websocket *websocket = context;
	/* A ping can be stuck behind a long queue. That the queue moves shows the link alive. */
	websocket->heard |= websocket->unsent > 0;
	websocket->unsent = 0;
	flush(websocket);
	if (!websocket->backlogged || websocket_queued(websocket) > 0)
		return;
	websocket->backlogged = false;
	if (websocket->callbacks.drained)
		websocket->callbacks.drained(websocket->context);
}

static void on_heartbeat(void *context)
{
	struct websocket *websocket = context;
	if (websocket->pings_seldom && !websocket->resting && websocket->heard &&
	    !websocket->unanswered) {
		await_heartbeat(websocket, SELDOM_INTERVAL_MS);
		return;
	}
	/* On a slow link, one large frame can take longer than we wait. */
	uint64_t received = websocket->pipe ? curl_pipe_received(websocket->pipe) : 0;
	bool alive = websocket->heard || websocket->paused || received != websocket->pipe_received;
	websocket->pipe_received = received;
	websocket->heard = false;
	websocket->silent_intervals = alive ? 0 : websocket->silent_intervals + 1;
	if (websocket->silent_intervals >= SILENT_INTERVALS_LIMIT) {
		fail(websocket, ERROR_NETWORK, "stopped answering");
		return;
	}
	await_heartbeat(websocket, PING_INTERVAL_MS);
	/* During a pause no answer is read, and a ping only keeps the connection open. */
	websocket->ping_due = !websocket->instead_of_ping || websocket->paused;
	if (websocket->ping_due)
		flush(websocket);
	else
		websocket->instead_of_ping(websocket->context);
}

static void on_pong(void *context, struct span payload)
{
	((struct websocket *)context)->heard = true;
}

static void on_opened(void *context)
{
	struct websocket *websocket = context;
	if (websocket->ended)
		return;
	websocket->open = websocket->heard = true;
	loop_timer_stop(websocket->deadline);
	await_heartbeat(websocket, PING_INTERVAL_MS);
	if (websocket->paused)
		loop_timer_start(websocket->dispatch, 0);
	struct scope_guard guard;
	scope_guard_begin(&guard, websocket->scope);
	if (websocket->callbacks.opened)
		websocket->callbacks.opened(websocket->context);
	if (scope_guard_end(&guard))
		on_writable(websocket);
}

static void on_piece(void *context, enum frame_kind kind, struct span bytes, bool last)
{
	struct websocket *websocket = context;
	websocket->heard = true;
	websocket->unanswered = false;
	if (websocket->ended)
		return;
	if (websocket->paused || !piece_queue_empty(&websocket->inbox))
		piece_queue_push(&websocket->inbox, kind, bytes, last);
	else
		deliver(websocket, kind, bytes, last);
}

static void on_refused(void *context, int status, uint64_t retry_after_ms)
{
	struct websocket *websocket = context;
	if (websocket->ended)
		return;
	if (status < 200) {
		fail(websocket, ERROR_PROTOCOL, "answered with a faulty WebSocket handshake");
		return;
	}
	struct error error;
	error_set(&error, ERROR_REMOTE, "%s refused the WebSocket (HTTP %d)",
	          websocket->destination->label, status);
	websocket->end.status = status;
	websocket->end.retry_after_ms = retry_after_ms;
	end(websocket, &error);
}

static void on_close_frame(void *context, int code, struct span reason)
{
	struct websocket *websocket = context;
	if (websocket->ended)
		return;
	websocket->end.code = code;
	text_copy_printable(websocket->reason, sizeof(websocket->reason), reason);
	end(websocket, NULL);
}

static void on_ended(void *context)
{
	struct websocket *websocket = context;
	fail(websocket, ERROR_NETWORK,
	     websocket->open ? "dropped the connection" : "closed the connection without a reply");
}

static void on_deadline(void *context)
{
	fail(context, ERROR_TIMEOUT, "did not answer in time");
}

static void on_address(void *context, const struct error *error, const char *address)
{
	static const struct ws_codec_callbacks callbacks = {
		.opened = on_opened,
		.piece = on_piece,
		.pong = on_pong,
		.writable = on_writable,
		.refused = on_refused,
		.close_frame = on_close_frame,
		.ended = on_ended,
	};
	struct websocket *websocket = context;
	struct error failure;
	if (!error)
		websocket->codec = ws_codec_open(websocket->scope, websocket->destination, address,
		                                 &callbacks, websocket, &failure);
	if (!websocket->codec)
		end(websocket, error ? error : &failure);
}

static bool dial(struct websocket *websocket, const struct websocket_request *request,
                 struct error *error)
{
	const struct destination *destination = websocket->destination = destination_create(
		websocket->scope, request->origin, request->path, request->headers, error);
	if (!destination)
		return false;
	log_debug("ws > open %s", destination->url);
	if (destination->socket_path) {
		on_address(websocket, NULL, destination->socket_path);
		return true;
	}
	if (request->preconnection)
		websocket->pipe = preconnect_take(request->preconnection, websocket->scope,
		                                  on_address, websocket);
	else
		websocket->pipe =
			curl_pipe_open(websocket->scope, destination, on_address, websocket);
	return true;
}

static void release(void *context)
{
	struct websocket *websocket = context;
	piece_queue_finish(&websocket->outbox);
	piece_queue_finish(&websocket->inbox);
	buffer_finish(&websocket->text);
}

struct websocket *websocket_open(struct scope *scope, const struct websocket_request *request,
                                 const struct websocket_callbacks *callbacks, void *context)
{
	struct scope *own = scope_create(scope);
	struct websocket *websocket = scope_alloc(own, sizeof(*websocket));
	*websocket = (struct websocket){
		.scope = own,
		.callbacks = *callbacks,
		.context = context,
		.deadline = loop_timer_create(own, on_deadline, websocket),
		.heartbeat = loop_timer_create(own, on_heartbeat, websocket),
		.dispatch = loop_timer_create(own, on_dispatch, websocket),
		.text_limit = request->text_limit ? request->text_limit : DEFAULT_TEXT_LIMIT,
		.end.reason = websocket->reason,
	};
	scope_on_destroy(own, release, websocket);
	loop_timer_start(websocket->deadline,
	                 request->timeout_ms ? request->timeout_ms : DEFAULT_TIMEOUT_MS);
	struct error error;
	if (!dial(websocket, request, &error))
		end(websocket, &error);
	return websocket;
}

void websocket_destroy(struct websocket *websocket)
{
	if (websocket)
		scope_destroy(websocket->scope);
}

static void send_message(struct websocket *websocket, enum frame_kind kind, struct span message)
{
	if (websocket->ended)
		return;
	if (can_send(websocket) && piece_queue_empty(&websocket->outbox))
		transmit(websocket, kind, message);
	else
		piece_queue_push(&websocket->outbox, kind, message, true);
	websocket->backlogged |= websocket_queued(websocket) > 0;
}

void websocket_send_text(struct websocket *websocket, struct span message)
{
	send_message(websocket, FRAME_KIND_TEXT, message);
}

void websocket_send_binary(struct websocket *websocket, struct span message)
{
	send_message(websocket, FRAME_KIND_BINARY, message);
}

void websocket_replace_pings(struct websocket *websocket, void (*heartbeat)(void *context))
{
	websocket->instead_of_ping = heartbeat;
}

void websocket_ping_seldom(struct websocket *websocket)
{
	websocket->pings_seldom = true;
}

size_t websocket_queued(const struct websocket *websocket)
{
	return websocket->outbox.bytes + websocket->unsent;
}

void websocket_pause(struct websocket *websocket)
{
	websocket->paused = true;
	loop_timer_start(websocket->dispatch, 0);
}

void websocket_resume(struct websocket *websocket)
{
	if (!websocket->paused)
		return;
	websocket->paused = false;
	websocket->heard = true;
	loop_timer_start(websocket->dispatch, 0);
}
