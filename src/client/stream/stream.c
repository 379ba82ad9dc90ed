#include "client/stream/stream.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/digest.h"
#include "client/core/client.h"
#include "client/stream/state.h"

enum {
	HOLD_INPUT_MS = 2000,
	/* A program that asks without reading the answers must not fill the user's input queue. */
	MOST_PENDING_FOR_REPLY = 64 << 10,
	WANTS_INPUT_BELOW = 512 << 10,
};

static void report(void *context)
{
	struct stream *stream = context;
	const struct stream_callbacks *callbacks = stream->callbacks;
	bool status_changed = stream->status_changed;
	unsigned notices = stream->notices;
	stream->status_changed = false;
	stream->notices = 0;

	struct scope_guard guard;
	scope_guard_begin(&guard, stream->scope);
	/* Notices come first: a final status may be the last that the owner listens to. */
	for (unsigned notice = 0; guard.scope && notices >> notice; notice++)
		if ((notices >> notice & 1) && callbacks->notice)
			callbacks->notice(stream->context, (enum stream_notice)notice);
	if (guard.scope && status_changed && callbacks->status)
		callbacks->status(stream->context, &stream->status);
	if (guard.scope && stream->awaiting_delivery && outbox_is_settled(&stream->outbox)) {
		stream->awaiting_delivery = false;
		if (callbacks->delivered)
			callbacks->delivered(stream->context);
	}
	if (!scope_guard_end(&guard) || stream->wanted_input || !stream_wants_input(stream))
		return;
	stream->wanted_input = true;
	if (callbacks->wants_input)
		callbacks->wants_input(stream->context);
}

void stream_report_status(struct stream *stream)
{
	stream->status_changed = true;
	loop_timer_start(stream->report_timer, 0);
}

void stream_report_notice(struct stream *stream, enum stream_notice notice)
{
	if (notice == STREAM_INPUT_MAYBE_LOST || notice == STREAM_INPUT_UNDELIVERED)
		stream->awaiting_delivery = false;
	stream->notices |= 1U << notice;
	loop_timer_start(stream->report_timer, 0);
}

void stream_flush_input(struct stream *stream)
{
	if (stream->status.state == STREAM_LIVE) {
		/* Clients share one terminal, and the last to type has its way. */
		if (outbox_has_unsent_typing(&stream->outbox))
			link_claim_size(stream->link, stream->options.cols, stream->options.rows);
		outbox_flush(&stream->outbox, stream->link);
	}
	if (stream->awaiting_delivery && outbox_is_settled(&stream->outbox))
		loop_timer_start(stream->report_timer, 0);
	if (!stream_wants_input(stream))
		stream->wanted_input = false;
	else if (!stream->wanted_input)
		loop_timer_start(stream->report_timer, 0);
}

bool stream_state_is_final(enum stream_state state)
{
	return state >= STREAM_EXITED;
}

struct stream *stream_open(struct client *client, const struct stream_options *options,
                           const struct stream_callbacks *callbacks, void *context)
{
	struct scope *scope = scope_create(loop_scope(client_loop(client)));
	struct stream *stream = scope_alloc(scope, sizeof(*stream));
	stream->client = client;
	stream->loop = client_loop(client);
	stream->scope = scope;
	stream->options = *options;
	stream->callbacks = callbacks;
	stream->context = context;
	stream->status.exit.code = -1;
	stream->status.read_only = options->read_only;
	stream->start_note = client_claim_started(client, &options->job);
	stream->retry_timer = loop_timer_create(scope, stream_connect, stream);
	stream->give_up_timer = loop_timer_create(scope, stream_give_up, stream);
	stream->report_timer = loop_timer_create(scope, report, stream);
	if (!stream->start_note.writer[0])
		random_hex(stream->start_note.writer, WRITER_SIZE);
	stream->options.cols = stream->options.rows = 0;
	stream_resize(stream, options->cols, options->rows);
	stream_connect(stream);
	return stream;
}

void stream_destroy(struct stream *stream)
{
	if (!stream)
		return;
	stream_close_link(stream);
	outbox_finish(&stream->outbox);
	free(stream->resume);
	scope_destroy(stream->scope);
}

const struct stream_status *stream_status(const struct stream *stream)
{
	return &stream->status;
}

static bool takes_input(const struct stream *stream)
{
	return !stream->options.read_only && !stream->outbox.ended &&
	       !stream_state_is_final(stream->status.state);
}

bool stream_send(struct stream *stream, struct span bytes)
{
	if (stream->status.waiting && span_equals(bytes, "\r"))
		stream_retry_now(stream);
	if (stream->status.waiting || !takes_input(stream))
		return false;
	/* What is typed blind for long would run later, against a screen that nobody has seen. */
	if (stream->status.state == STREAM_RETRYING &&
	    loop_now(stream->loop) - stream->state_since_ms > HOLD_INPUT_MS) {
		stream_report_notice(stream, STREAM_INPUT_REFUSED);
		return false;
	}
	if (!outbox_add(&stream->outbox, bytes, false)) {
		stream_report_notice(stream, STREAM_INPUT_OVERFLOW);
		return false;
	}
	stream_flush_input(stream);
	return true;
}

void stream_reply(struct stream *stream, struct span bytes)
{
	if (takes_input(stream) && stream->status.state == STREAM_LIVE &&
	    stream_pending_input(stream) < MOST_PENDING_FOR_REPLY &&
	    outbox_add(&stream->outbox, bytes, true))
		stream_flush_input(stream);
}

void stream_end_input(struct stream *stream)
{
	outbox_end(&stream->outbox);
	stream_flush_input(stream);
}

void stream_await_delivery(struct stream *stream)
{
	stream->awaiting_delivery = true;
	stream_flush_input(stream);
}

size_t stream_pending_input(const struct stream *stream)
{
	return stream->outbox.bytes.length;
}

bool stream_wants_input(const struct stream *stream)
{
	return takes_input(stream) && stream->status.state == STREAM_LIVE &&
	       stream->outbox.bytes.length < WANTS_INPUT_BELOW;
}

void stream_resize(struct stream *stream, int cols, int rows)
{
	struct stream_options *options = &stream->options;
	cols = MIN(cols, JOB_MAX_SIZE);
	rows = MIN(rows, JOB_MAX_SIZE);
	if (cols < 1 || rows < 1 || (cols == options->cols && rows == options->rows))
		return;
	options->cols = cols;
	options->rows = rows;
	stream->size_owed = stream->status.state != STREAM_LIVE;
	if (!stream->size_owed)
		link_resize(stream->link, cols, rows);
}

void stream_set_colors(struct stream *stream, const struct terminal_colors *colors)
{
	stream->colors = colors;
	if (stream->status.state == STREAM_LIVE && !stream->options.read_only)
		link_set_colors(stream->link, colors);
}

void stream_pause(struct stream *stream, bool paused)
{
	stream->paused = paused;
	stream_apply_pause(stream);
}

void stream_retry_now(struct stream *stream)
{
	if (stream->status.waiting || loop_timer_running(stream->retry_timer))
		loop_timer_start(stream->retry_timer, 0);
}
