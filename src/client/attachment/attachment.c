#include "client/attachment/attachment.h"

#include <stdlib.h>
#include <string.h>

#include "client/attention/tracker.h"
#include "client/core/client.h"
#include "loop/loop.h"
#include "term/snapshot.h"

enum {
	SLOW_ROUND_TRIP_MS = 30,
	ECHO_TIMEOUT_MS = 300, /* beyond two round trips */
	ECHO_MAX_LENGTH = 64,
	DEFAULT_COLS = 80,
	DEFAULT_ROWS = 24,
	/* On a slower link, megabytes that nobody asked for would get in the way of typing. */
	PREFETCH_ROUND_TRIP_MS = 100,
	SYNCHRONIZED_FRAME_MS = 500,
};

struct attachment {
	struct client *client;
	struct scope *scope;
	struct attachment_options options;
	struct stream *stream;
	struct terminal *terminal;
	struct journal *journal; /* every change to the terminal goes through it */
	struct terminal_colors colors;
	struct loop_timer *frame_timer;
	struct attention_tracker *tracker;
	struct echo echo;
	struct loop_timer *echo_timer; /* for when a prediction lapses */
	bool replaying;                /* the output being written is, or may be, old */
	bool frame_began;              /* in that output: a synchronized one */
	const struct attachment_callbacks *callbacks;
	void *context;
};

static void tell_changed(void *context)
{
	struct attachment *attachment = context;
	if (attachment->callbacks->changed)
		attachment->callbacks->changed(attachment->context);
}

static void on_attention(void *context, bool alert)
{
	struct attachment *attachment = context;
	struct scope_guard guard;
	scope_guard_begin(&guard, attachment->scope);
	if (alert && attachment->callbacks->alert)
		attachment->callbacks->alert(attachment->context, attachment_attention(attachment));
	if (scope_guard_end(&guard))
		tell_changed(attachment);
}

static struct echo_moment echo_moment(const struct attachment *attachment)
{
	uint64_t round_trip_ms = stream_status(attachment->stream)->round_trip_ms;
	return (struct echo_moment){attachment->terminal, loop_now(client_loop(attachment->client)),
	                            2 * round_trip_ms + ECHO_TIMEOUT_MS};
}

static void time_prediction(struct attachment *attachment)
{
	struct prediction prediction;
	uint64_t life_ms = echo_predict(&attachment->echo, echo_moment(attachment), &prediction);
	if (life_ms > 0)
		loop_timer_start(attachment->echo_timer, life_ms);
	else
		loop_timer_stop(attachment->echo_timer);
}

static void on_reply(void *context, struct span bytes)
{
	struct attachment *attachment = context;
	/* The program that asked has long moved on: a reply now would land at the shell prompt. */
	if (!attachment->replaying && !stream_status(attachment->stream)->can.answer_queries)
		stream_reply(attachment->stream, bytes);
}

static void on_bell(void *context)
{
	struct attachment *attachment = context;
	if (attachment->replaying)
		return;
	attention_tracker_note_alert(attachment->tracker, "", "");
	if (attachment->callbacks->bell)
		attachment->callbacks->bell(attachment->context);
}

static void on_clipboard(void *context, struct span bytes)
{
	struct attachment *attachment = context;
	if (!attachment->replaying && attachment->callbacks->clipboard &&
	    client_config(attachment->client)->clipboard)
		attachment->callbacks->clipboard(attachment->context, bytes);
}

static void on_notify(void *context, const char *title, const char *body)
{
	struct attachment *attachment = context;
	if (!attachment->replaying)
		attention_tracker_note_alert(attachment->tracker, title, body);
}

static void on_synchronizing(void *context)
{
	struct attachment *attachment = context;
	/* One piece of output may hold hundreds of frames, and nothing is painted between them. */
	if (!attachment->frame_began && attachment->callbacks->synchronizing)
		attachment->callbacks->synchronizing(attachment->context);
	attachment->frame_began = true;
}

static const struct terminal_callbacks terminal_callbacks = {
	.reply = on_reply,
	.bell = on_bell,
	.clipboard = on_clipboard,
	.notify = on_notify,
	.synchronizing = on_synchronizing,
};

static void on_frame_overdue(void *context)
{
	struct attachment *attachment = context;
	terminal_end_synchronized(attachment->terminal);
	tell_changed(attachment);
}

static void write_output(struct attachment *attachment, struct span bytes)
{
	for (; bytes.length > 0; bytes = span_after(bytes, TIMELINE_PIECE_SIZE)) {
		struct span piece = span_first(bytes, TIMELINE_PIECE_SIZE);
		journal_prepare(attachment->journal);
		terminal_write(attachment->terminal, piece);
		journal_note_output(attachment->journal, piece);
	}
}

static void write_notice(struct attachment *attachment, const char *text)
{
	terminal_notice(attachment->terminal, text);
	journal_note_break(attachment->journal);
}

static void restart_terminal(struct attachment *attachment)
{
	terminal_restart(attachment->terminal);
	journal_note_break(attachment->journal);
}

static void resize_terminal(struct attachment *attachment, int cols, int rows)
{
	uint64_t generation = terminal_generation(attachment->terminal);
	terminal_resize(attachment->terminal, cols, rows);
	if (terminal_generation(attachment->terminal) != generation)
		journal_note_resize(attachment->journal);
}

/* With no terminal in between, nothing has turned a process's line feeds into new lines. */
static void write_lines(struct attachment *attachment, const struct stream_output *output)
{
	static const char stderr_mark[] = "\033[31m!\033[39m ";
	for (struct span rest = output->bytes; rest.length > 0;) {
		const char *end = memchr(rest.data, '\n', rest.length);
		size_t length = end ? (size_t)(end - rest.data) : rest.length;
		if (output->is_stderr && terminal_cursor(attachment->terminal).col == 0)
			write_output(attachment, span_of(stderr_mark));
		write_output(attachment, span_first(rest, length));
		if (end)
			write_output(attachment, span_of("\r\n"));
		rest = span_after(rest, length + 1);
	}
}

/* An agent says the cell size in its output. Without one, this terminal is the only one. */
static void apply_cell_size(struct attachment *attachment, struct span next)
{
	struct buffer sequence = {0};
	if (!stream_status(attachment->stream)->can.restore_screen)
		snapshot_new_cell_size(attachment->terminal, next, &sequence);
	write_output(attachment, buffer_span(&sequence));
	buffer_finish(&sequence);
}

static struct position cursor_position(const struct terminal *terminal)
{
	struct terminal_cursor cursor = terminal_cursor(terminal);
	return (struct position){terminal_screen_line(terminal) + cursor.row, cursor.col};
}

static void on_output(void *context, const struct stream_output *output)
{
	struct attachment *attachment = context;
	struct position before = cursor_position(attachment->terminal);
	attachment->replaying = output->replayed;
	apply_cell_size(attachment, output->bytes);
	if (attachment->options.job.kind == JOB_PROCESS)
		write_lines(attachment, output);
	else
		write_output(attachment, output->bytes);
	if (!terminal_modes(attachment->terminal)->synchronized)
		loop_timer_stop(attachment->frame_timer);
	else if (attachment->frame_began)
		loop_timer_start(attachment->frame_timer, SYNCHRONIZED_FRAME_MS);
	attachment->frame_began = false;
	attention_tracker_note_output(attachment->tracker, output->replayed);
	echo_observe(&attachment->echo, echo_moment(attachment));
	time_prediction(attachment);
	struct position after = cursor_position(attachment->terminal);
	if (attachment->callbacks->echoed && output->bytes.length <= ECHO_MAX_LENGTH &&
	    after.line == before.line && after.col != before.col)
		attachment->callbacks->echoed(attachment->context);
	else
		tell_changed(attachment);
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct attachment *attachment = context;
	char *label = xasprintf("gap: %s", stream_gap_text(gap));
	write_notice(attachment, stream_gap_text(gap));
	journal_mark(attachment->journal, label);
	free(label);
	if (gap == STREAM_GAP_RESTART)
		restart_terminal(attachment);
	tell_changed(attachment);
}

static void on_size(void *context, int cols, int rows)
{
	struct attachment *attachment = context;
	resize_terminal(attachment, cols, rows);
	tell_changed(attachment);
}

static void on_screen(void *context, int cols, int rows)
{
	struct attachment *attachment = context;
	restart_terminal(attachment);
	on_size(attachment, cols, rows);
}

static void on_status(void *context, const struct stream_status *status)
{
	struct attachment *attachment = context;
	if (status->waiting || status->state >= STREAM_DENIED)
		write_notice(attachment, status->error.cause);
	if (stream_state_is_final(status->state))
		attention_tracker_note_end(attachment->tracker,
		                           status->state <= STREAM_FINISHED ? &status->exit : NULL);
	else if (status->caught_up && attachment_attention(attachment)->state == ATTENTION_UNKNOWN)
		attention_tracker_note_output(attachment->tracker, true);
	if (status->can.restore_screen && status->measured &&
	    status->round_trip_ms < PREFETCH_ROUND_TRIP_MS)
		journal_reach_back_soon(attachment->journal);
	if (status->waiting)
		write_notice(attachment, "press Enter to connect");
	tell_changed(attachment);
}

static void on_notice(void *context, enum stream_notice notice)
{
	struct attachment *attachment = context;
	if (attachment->callbacks->notice)
		attachment->callbacks->notice(attachment->context, notice);
}

static void on_wants_input(void *context)
{
	struct attachment *attachment = context;
	if (attachment->callbacks->wants_input)
		attachment->callbacks->wants_input(attachment->context);
}

static const struct stream_callbacks stream_callbacks = {
	.output = on_output,
	.gap = on_gap,
	.size = on_size,
	.screen = on_screen,
	.status = on_status,
	.notice = on_notice,
	.wants_input = on_wants_input,
};

struct attachment *attachment_open(struct client *client, const struct attachment_options *options,
                                   const struct attachment_callbacks *callbacks, void *context)
{
	struct scope *scope = scope_create(loop_scope(client_loop(client)));
	struct attachment *attachment = scope_alloc(scope, sizeof(*attachment));
	attachment->scope = scope;
	attachment->client = client;
	attachment->options = *options;
	attachment->callbacks = callbacks;
	attachment->context = context;
	attachment->frame_timer = loop_timer_create(scope, on_frame_overdue, attachment);
	attachment->echo_timer = loop_timer_create(scope, tell_changed, attachment);
	attachment->terminal =
		terminal_create(options->cols ? options->cols : DEFAULT_COLS,
	                        options->rows ? options->rows : DEFAULT_ROWS,
	                        client_config(client)->scrollback, &terminal_callbacks, attachment);
	attachment->journal = journal_create(client, &options->job, attachment->terminal);
	attachment->tracker = attention_tracker_create(client, scope, attachment->terminal,
	                                               on_attention, attachment);

	struct stream_options stream_options = {
		.job = options->job,
		.read_only = options->read_only || options->job.kind == JOB_PROCESS,
		.wants_size = options->read_only,
		.passive = options->passive,
		.cols = options->cols,
		.rows = options->rows,
	};
	attachment->stream = stream_open(client, &stream_options, &stream_callbacks, attachment);
	return attachment;
}

void attachment_destroy(struct attachment *attachment)
{
	if (!attachment)
		return;
	stream_destroy(attachment->stream);
	journal_destroy(attachment->journal);
	terminal_destroy(attachment->terminal);
	scope_destroy(attachment->scope);
}

struct terminal *attachment_terminal(const struct attachment *attachment)
{
	return attachment->terminal;
}

struct journal *attachment_journal(const struct attachment *attachment)
{
	return attachment->journal;
}

struct stream *attachment_stream(const struct attachment *attachment)
{
	return attachment->stream;
}

void attachment_resize(struct attachment *attachment, int cols, int rows)
{
	const struct stream_status *status = stream_status(attachment->stream);
	stream_resize(attachment->stream, cols, rows);
	if (!status->sized || stream_state_is_final(status->state))
		resize_terminal(attachment, cols, rows);
}

void attachment_set_colors(struct attachment *attachment, const struct terminal_colors *colors)
{
	terminal_set_colors(attachment->terminal, colors);
	attachment->colors = *colors;
	stream_set_colors(attachment->stream, &attachment->colors);
}

static bool wants_local_echo(const struct attachment *attachment)
{
	int setting = client_config(attachment->client)->local_echo;
	return setting == LOCAL_ECHO_ON ||
	       (setting == LOCAL_ECHO_AUTO &&
	        stream_status(attachment->stream)->round_trip_ms >= SLOW_ROUND_TRIP_MS);
}

bool attachment_type(struct attachment *attachment, struct span bytes)
{
	if (!stream_send(attachment->stream, bytes))
		return false;
	attention_tracker_note_typing(attachment->tracker, bytes);
	journal_typed(attachment->journal, bytes);
	if (wants_local_echo(attachment)) {
		echo_type(&attachment->echo, echo_moment(attachment), bytes);
		time_prediction(attachment);
	} else {
		echo_skip(&attachment->echo, echo_moment(attachment));
	}
	return true;
}

bool attachment_prediction(const struct attachment *attachment, struct prediction *prediction)
{
	return echo_predict(&attachment->echo, echo_moment(attachment), prediction) > 0;
}

const struct attention *attachment_attention(const struct attachment *attachment)
{
	return attention_tracker_attention(attachment->tracker);
}

void attachment_acknowledge(struct attachment *attachment)
{
	attention_tracker_note_seen(attachment->tracker);
}

void attachment_inherit_attention(struct attachment *attachment, const struct attention *known)
{
	attention_tracker_inherit(attachment->tracker, known);
}

void attachment_note_typing(struct attachment *attachment)
{
	attention_tracker_note_typing(attachment->tracker, span_of("?"));
}
