#include "client/stream.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/text.h"
#include "client/changes.h"
#include "client/client.h"
#include "client/reconnect/backoff.h"
#include "client/reconnect/outbox.h"
#include "client/reconnect/replay.h"
#include "client/reconnect/sizer.h"

enum {
	HOLD_INPUT_MS = 2000,
	/* A link that ends sooner, with nothing new, counts as a failed attempt. */
	STEADY_LINK_MS = 1000,
	WANTS_INPUT_BELOW = 512 << 10,
};

struct stream {
	struct client *client;
	struct scope *scope;
	struct stream_options options;
	struct stream_status status;
	struct handover handover;

	struct link *link;
	char *resume;
	bool had_output;
	bool advanced; /* this link has moved `resume` on */
	bool paused;
	uint64_t state_since_ms;
	struct loop_timer *retry_timer;

	struct outbox outbox;
	struct replay replay;
	struct sizer sizer;
	const struct terminal_colors *colors;

	const struct stream_callbacks *callbacks;
	void *context;
	/* All but output waits for this timer, so that no event makes two callbacks. */
	struct loop_timer *report_timer;
	bool status_changed;
	unsigned notices; /* a bit for each stream_notice */
	bool wanted_input;
};

static uint64_t now(const struct stream *stream)
{
	return loop_now(client_loop(stream->client));
}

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
	if (!scope_guard_end(&guard) || stream->wanted_input || !stream_wants_input(stream))
		return;
	stream->wanted_input = true;
	if (callbacks->wants_input)
		callbacks->wants_input(stream->context);
}

static void report_status(struct stream *stream)
{
	stream->status_changed = true;
	loop_timer_start(stream->report_timer, 0);
}

static void report_notice(struct stream *stream, enum stream_notice notice)
{
	stream->notices |= 1U << notice;
	loop_timer_start(stream->report_timer, 0);
}

static void set_state(struct stream *stream, enum stream_state state)
{
	if (state != stream->status.state)
		stream->state_since_ms = now(stream);
	stream->status.state = state;
	stream->wanted_input = false;
	report_status(stream);
}

static void flush_input(struct stream *stream)
{
	if (stream->status.state == STREAM_LIVE && outbox_has_unsent(&stream->outbox)) {
		sizer_before_input(&stream->sizer);
		outbox_flush(&stream->outbox, stream->link, now(stream));
	}
	if (!stream_wants_input(stream))
		stream->wanted_input = false;
	else if (!stream->wanted_input)
		loop_timer_start(stream->report_timer, 0);
}

static void close_link(struct stream *stream)
{
	sizer_link_closed(&stream->sizer);
	link_destroy(stream->link);
	stream->link = NULL;
}

static void finish(struct stream *stream, enum stream_state state)
{
	close_link(stream);
	outbox_finish(&stream->outbox);
	set_state(stream, state);
	client_announce_change(stream->client, &stream->options.job.sandbox);
}

static void fail(struct stream *stream, const struct error *error)
{
	stream->status.error = *error;
	if (stream->outbox.bytes.length > 0)
		report_notice(stream, STREAM_INPUT_UNDELIVERED);
	if (error->kind == ERROR_DENIED)
		finish(stream, STREAM_DENIED);
	else if (error->kind == ERROR_NOT_FOUND)
		finish(stream, STREAM_GONE);
	else
		finish(stream, error->kind == ERROR_STOPPED ? STREAM_LOST : STREAM_FAILED);
}

static void retry(struct stream *stream, const struct link_event *closed)
{
	struct stream_status *status = &stream->status;
	bool worked = status->state == STREAM_LIVE &&
	              (stream->advanced || now(stream) - stream->state_since_ms >= STEADY_LINK_MS);
	status->attempts = worked ? 0 : status->attempts + 1;
	status->error = *closed->error;
	status->measured = false;
	stream->handover.unseen = false;
	close_link(stream);
	set_state(stream, STREAM_RETRYING);
	uint64_t delay_ms = backoff_delay_ms(status->attempts);
	loop_timer_start(stream->retry_timer,
	                 delay_ms > closed->retry_after_ms ? delay_ms : closed->retry_after_ms);
}

static void link_closed(struct stream *stream, const struct link_event *event)
{
	if (event->ending == LINK_FINISHED) {
		finish(stream, STREAM_FINISHED);
		return;
	}
	log_debug("link to %s closed: %s", stream->options.job.id, event->error->cause);
	if (!outbox_link_closed(&stream->outbox))
		report_notice(stream, STREAM_INPUT_MAYBE_LOST);

	bool first = stream->status.state == STREAM_CONNECTING;
	if (event->ending == LINK_WOULD_WAKE) {
		close_link(stream);
		outbox_finish(&stream->outbox);
		stream->status.waiting = true;
		stream->status.error = *event->error;
		report_status(stream);
	} else if (event->ending == LINK_RESUME_REFUSED && stream->resume) {
		xstrset(&stream->resume, NULL);
		retry(stream, event);
	} else if (event->ending == LINK_DROPPED && !(first && stream->options.must_connect)) {
		retry(stream, event);
	} else {
		fail(stream, event->error);
	}
}

static void mark_gap(struct stream *stream, enum stream_gap gap)
{
	if (!stream->status.exact)
		sizer_nudge(&stream->sizer);
	if (stream->callbacks->gap)
		stream->callbacks->gap(stream->context, gap);
}

static void link_ready(struct stream *stream, const struct link_event *event, bool resumed)
{
	stream->status.exact = event->exact;
	stream->status.error = (struct error){0};
	set_state(stream, STREAM_LIVE);
	replay_begin(&stream->replay, event->exact, stream->handover.unseen, now(stream));
	if (!outbox_link_ready(&stream->outbox, event))
		report_notice(stream, STREAM_INPUT_MAYBE_LOST);
	if (stream->paused)
		link_pause(stream->link, true);
	if (!stream->options.read_only) {
		if (stream->colors)
			link_set_colors(stream->link, stream->colors);
		sizer_link_ready(&stream->sizer, stream->link, event->exact);
		flush_input(stream);
	}
	if (stream->had_output && !resumed) {
		stream->had_output = false;
		mark_gap(stream, STREAM_GAP_RESTART);
	}
}

static void link_output(struct stream *stream, const struct link_event *event)
{
	struct stream_output output = {
		.bytes = event->bytes,
		.is_stderr = event->is_stderr,
		.replayed = replay_covers(&stream->replay, event->bytes.length, now(stream)),
	};
	if (event->bytes.length == 0)
		return;
	stream->had_output = true;
	if (stream->callbacks->output)
		stream->callbacks->output(stream->context, &output);
}

static void ping_answered(struct stream *stream, unsigned round_trip_ms)
{
	uint64_t moment = now(stream);
	replay_ping_answered(&stream->replay, moment);
	if (round_trip_ms < moment)
		outbox_ping_answered(&stream->outbox, stream->link, moment - round_trip_ms);
	if (stream->status.measured && stream->status.round_trip_ms == round_trip_ms)
		return;
	stream->status.measured = true;
	stream->status.round_trip_ms = round_trip_ms;
	report_status(stream);
}

static void on_link_event(void *context, const struct link_event *event)
{
	struct stream *stream = context;
	const struct stream_callbacks *callbacks = stream->callbacks;
	bool resumed = stream->resume != NULL;
	if (event->resume && !text_equals(event->resume, stream->resume)) {
		xstrset(&stream->resume, event->resume);
		stream->advanced = true;
	}

	switch (event->kind) {
	case LINK_READY:
		link_ready(stream, event, resumed);
		break;
	case LINK_OUTPUT:
		link_output(stream, event);
		break;
	case LINK_GAP:
		mark_gap(stream, STREAM_GAP_LOST);
		break;
	case LINK_SIZE:
		if (callbacks->size)
			callbacks->size(stream->context, event->cols, event->rows);
		break;
	case LINK_SCREEN:
		replay_begin(&stream->replay, true, false, now(stream));
		if (callbacks->screen)
			callbacks->screen(stream->context, event->cols, event->rows);
		break;
	case LINK_LIVE:
		replay_end(&stream->replay);
		break;
	case LINK_INPUT_TAKEN:
		outbox_taken(&stream->outbox, event->input_offset);
		flush_input(stream);
		break;
	case LINK_DRAINED:
		outbox_drained(&stream->outbox, now(stream));
		flush_input(stream);
		break;
	case LINK_ROUND_TRIP:
		ping_answered(stream, event->round_trip_ms);
		break;
	case LINK_EXIT:
		stream->status.exit = event->exit;
		finish(stream, STREAM_EXITED);
		break;
	case LINK_CLOSED:
		link_closed(stream, event);
		break;
	}
}

static void connect_now(void *context)
{
	struct stream *stream = context;
	const struct stream_options *options = &stream->options;
	struct error error;
	struct backend *backend =
		client_endpoint(stream->client, options->job.sandbox.endpoint, &error);
	if (!backend) {
		stream->status.error = error;
		finish(stream, STREAM_FAILED);
		return;
	}

	if (stream->status.waiting) {
		stream->options.passive = false;
		stream->status.waiting = false;
		report_status(stream);
	}
	struct link_options link_options = {
		.job = job_ref_address(&options->job),
		.resume = stream->resume,
		.read_only = options->read_only,
		.raw = options->raw,
		.answers = options->answers && !options->read_only,
		.history_lines = client_config(stream->client)->scrollback,
		.passive = options->passive,
		.until_now = options->until_now,
		.writer = stream->handover.writer,
	};
	stream->advanced = false;
	stream->link = link_open(backend, &link_options, on_link_event, stream);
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
	stream->scope = scope;
	stream->options = *options;
	stream->callbacks = callbacks;
	stream->context = context;
	stream->status.exit.code = -1;
	stream->handover = client_claim_started(client, &options->job);
	stream->retry_timer = loop_timer_create(scope, connect_now, stream);
	stream->report_timer = loop_timer_create(scope, report, stream);
	if (!stream->handover.writer[0])
		random_hex(stream->handover.writer, WRITER_SIZE);
	sizer_init(&stream->sizer, scope);
	sizer_set(&stream->sizer, options->cols, options->rows);
	connect_now(stream);
	return stream;
}

void stream_destroy(struct stream *stream)
{
	if (!stream)
		return;
	close_link(stream);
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
	    now(stream) - stream->state_since_ms > HOLD_INPUT_MS) {
		report_notice(stream, STREAM_INPUT_REFUSED);
		return false;
	}
	if (!outbox_add(&stream->outbox, bytes)) {
		report_notice(stream, STREAM_INPUT_OVERFLOW);
		return false;
	}
	flush_input(stream);
	return true;
}

void stream_end_input(struct stream *stream)
{
	outbox_end(&stream->outbox);
	flush_input(stream);
}

size_t stream_pending_input(const struct stream *stream)
{
	size_t on_link = stream->link && !stream->outbox.counted ? link_unsent(stream->link) : 0;
	return stream->outbox.bytes.length + on_link;
}

bool stream_wants_input(const struct stream *stream)
{
	return takes_input(stream) && stream->status.state == STREAM_LIVE &&
	       stream->outbox.bytes.length < WANTS_INPUT_BELOW;
}

void stream_resize(struct stream *stream, int cols, int rows)
{
	sizer_set(&stream->sizer, cols, rows);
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
	if (stream->status.state == STREAM_LIVE)
		link_pause(stream->link, paused);
}

void stream_retry_now(struct stream *stream)
{
	if (stream->status.waiting || loop_timer_running(stream->retry_timer))
		loop_timer_start(stream->retry_timer, 0);
}
