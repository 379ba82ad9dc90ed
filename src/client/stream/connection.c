/* A stream's links: opening one, what each of its events means, and when to open the next. */
#include "backend/size_watch.h"
#include "base/log.h"
#include "base/text.h"
#include "client/core/client.h"
#include "client/stream/backoff.h"
#include "client/stream/state.h"

enum {
	/* A link that ends sooner, with nothing new, counts as a failed attempt. */
	STEADY_LINK_MS = 1000
};

static void set_state(struct stream *stream, enum stream_state state)
{
	if (state != stream->status.state)
		stream->state_since_ms = loop_now(stream->loop);
	stream->status.state = state;
	stream->status.caught_up = false;
	stream->wanted_input = false;
	if (state != STREAM_RETRYING)
		loop_timer_stop(stream->give_up_timer);
	stream_report_status(stream);
}

void stream_close_link(struct stream *stream)
{
	stream->size_owed |= stream->link && link_is_repainting(stream->link);
	link_destroy(stream->link);
	stream->link = NULL;
}

static void finish(struct stream *stream, enum stream_state state)
{
	stream_close_link(stream);
	scope_destroy(stream->size_watch);
	stream->size_watch = NULL;
	/* A job that has ended has had all the input that it wanted. */
	stream->awaiting_delivery &= state == STREAM_EXITED || state == STREAM_FINISHED;
	outbox_finish(&stream->outbox);
	set_state(stream, state);
	client_announce_change(stream->client, &stream->options.job.sandbox);
}

static void fail(struct stream *stream, const struct error *error)
{
	stream->status.error = *error;
	if (stream->outbox.bytes.length > 0)
		stream_report_notice(stream, STREAM_INPUT_UNDELIVERED);
	if (error->kind == ERROR_DENIED)
		finish(stream, STREAM_DENIED);
	else if (error->kind == ERROR_NOT_FOUND)
		finish(stream, STREAM_GONE);
	else
		finish(stream, error->kind == ERROR_STOPPED ? STREAM_LOST : STREAM_FAILED);
}

void stream_give_up(void *context)
{
	struct stream *stream = context;
	struct error error = stream->status.error;
	if (error.kind == ERROR_NONE) {
		error_set(&error, ERROR_TIMEOUT, "endpoint \"%s\" did not answer in time",
		          stream->options.job.sandbox.endpoint);
		error_advise(&error, "check the network, and try again");
	}
	loop_timer_stop(stream->retry_timer);
	fail(stream, &error);
}

static void retry(struct stream *stream, const struct link_event *closed)
{
	struct stream_status *status = &stream->status;
	bool worked = status->state == STREAM_LIVE &&
	              (stream->advanced ||
	               loop_now(stream->loop) - stream->state_since_ms >= STEADY_LINK_MS);
	status->attempts = worked ? 0 : status->attempts + 1;
	status->error = *closed->error;
	status->measured = false;
	stream->start_note.unseen = false;
	stream_close_link(stream);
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
		stream_report_notice(stream, STREAM_INPUT_MAYBE_LOST);

	bool first = stream->status.state == STREAM_CONNECTING;
	if (event->ending == LINK_WOULD_WAKE) {
		stream_close_link(stream);
		outbox_finish(&stream->outbox);
		stream->status.waiting = true;
		stream->status.error = *event->error;
		stream_report_status(stream);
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
	link_repaint(stream->link, stream->options.cols, stream->options.rows);
	if (stream->callbacks->gap)
		stream->callbacks->gap(stream->context, gap);
}

static void check_caught_up(struct stream *stream)
{
	if (stream->status.state != STREAM_LIVE || stream->status.caught_up || stream->replaying ||
	    stream->awaiting_size)
		return;
	stream->status.caught_up = true;
	stream_report_status(stream);
}

void stream_apply_pause(struct stream *stream)
{
	if (stream->status.state == STREAM_LIVE)
		link_pause(stream->link, stream->paused || stream->awaiting_size);
}

static void take_size(void *context, int cols, int rows)
{
	struct stream *stream = context;
	if (stream->awaiting_size) {
		stream->awaiting_size = false;
		stream_apply_pause(stream);
		check_caught_up(stream);
	}
	stream->status.sized |= cols > 0;
	if (cols > 0 && stream->callbacks->size)
		stream->callbacks->size(stream->context, cols, rows);
}

static void watch_size(struct stream *stream)
{
	const struct job_ref *job = &stream->options.job;
	struct error ignored;
	struct backend *backend = client_endpoint(stream->client, job->sandbox.endpoint, &ignored);
	if (!backend || job->kind != JOB_SESSION)
		return;
	stream->size_watch = scope_create(stream->scope);
	stream->awaiting_size = true;
	size_watch_start(stream->size_watch, backend, job_ref_address(job), take_size, stream);
}

static void become_read_only(struct stream *stream)
{
	if (stream->outbox.bytes.length > 0)
		stream_report_notice(stream, STREAM_INPUT_UNDELIVERED);
	outbox_finish(&stream->outbox);
	stream->options.read_only = true;
	stream->status.read_only = true;
}

static void link_ready(struct stream *stream, const struct link_event *event, bool resumed)
{
	stream->status.can = event->can;
	stream->status.viewers = 0;
	if (link_is_read_only(stream->link))
		become_read_only(stream);
	if (stream->options.wants_size && !event->can.report_size && !stream->size_watch)
		watch_size(stream);
	stream->status.error = (struct error){0};
	set_state(stream, STREAM_LIVE);
	stream->replaying = !stream->start_note.unseen;
	check_caught_up(stream);
	stream->advanced |= event->can.count_input && event->input_offset > stream->outbox.taken;
	if (!outbox_link_ready(&stream->outbox, event))
		stream_report_notice(stream, STREAM_INPUT_MAYBE_LOST);
	stream_apply_pause(stream);
	if (!stream->options.read_only) {
		if (stream->colors)
			link_set_colors(stream->link, stream->colors);
		/* Merely reconnecting does not take the size from another client. */
		if (stream->size_owed)
			link_resize(stream->link, stream->options.cols, stream->options.rows);
		stream->size_owed = false;
		stream_flush_input(stream);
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
		.replayed = stream->replaying,
	};
	if (event->bytes.length == 0)
		return;
	stream->had_output = true;
	if (stream->callbacks->output)
		stream->callbacks->output(stream->context, &output);
}

static void take_round_trip(struct stream *stream, unsigned round_trip_ms)
{
	if (stream->status.measured && stream->status.round_trip_ms == round_trip_ms)
		return;
	stream->status.measured = true;
	stream->status.round_trip_ms = round_trip_ms;
	stream_report_status(stream);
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
		take_size(stream, event->cols, event->rows);
		break;
	case LINK_SCREEN:
		stream->status.sized = true;
		stream->status.caught_up = false;
		stream->replaying = true;
		if (callbacks->screen)
			callbacks->screen(stream->context, event->cols, event->rows);
		break;
	case LINK_LIVE:
		stream->replaying = false;
		check_caught_up(stream);
		break;
	case LINK_INPUT_TAKEN:
	case LINK_INPUT_SENT:
		stream->advanced |= event->input_offset > stream->outbox.offset;
		outbox_advance(&stream->outbox, event);
		stream_flush_input(stream);
		break;
	case LINK_ROUND_TRIP:
		take_round_trip(stream, event->round_trip_ms);
		break;
	case LINK_VIEWERS:
		stream->status.viewers = event->viewers;
		stream_report_status(stream);
		break;
	case LINK_WRITER:
		text_copy_printable(stream->status.writer, sizeof(stream->status.writer),
		                    event->bytes);
		stream_report_status(stream);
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

void stream_connect(void *context)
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
		stream_report_status(stream);
	}
	struct link_options link_options = {
		.job = job_ref_address(&options->job),
		.resume = stream->resume,
		.read_only = options->read_only,
		.raw = options->raw,
		.answers = options->answers && !options->read_only,
		.history_lines =
			options->without_history ? -1 : client_config(stream->client)->scrollback,
		.passive = options->passive,
		.until_now = options->until_now,
		.writer = stream->start_note.writer,
	};
	stream->advanced = false;
	if (options->give_up_ms > 0 && !loop_timer_running(stream->give_up_timer))
		loop_timer_start(stream->give_up_timer, options->give_up_ms);
	stream->link = link_open(backend, &link_options, on_link_event, stream);
}
