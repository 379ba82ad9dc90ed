#include "backend/wire/record_link.h"

#include <stdlib.h>

#include "loop/loop.h"
#include "loop/work.h"
#include "record/reader.h"
#include "term/snapshot.h"

enum {
	/* Handed over on one turn of the loop. */
	SLICE_SIZE = 256 << 10,
	EVENTS_A_SLICE = 4096,
};

/* A thread has it while it draws a session's screen. */
struct record_replay {
	struct buffer record;
	struct record_reader *reader;
	int history_lines;
	struct buffer screen;
	int cols, rows;
};

struct record_link {
	struct link *link;
	operation *if_missing;
	struct record_replay *replay;
	struct loop_timer *timer;
	bool paused;
};

static void replay_free(struct record_replay *replay)
{
	if (!replay)
		return;
	record_reader_destroy(replay->reader);
	buffer_finish(&replay->record);
	buffer_finish(&replay->screen);
	free(replay);
}

/* These return false once the link has closed. */
static bool emit_output(struct link *link, struct span bytes)
{
	return link_emit(link, &(struct link_event){.kind = LINK_OUTPUT, .bytes = bytes});
}

static bool emit_process_event(struct link *link, const struct record_event *event)
{
	if (event->kind == RECORD_OUTPUT)
		return link_emit(link, &(struct link_event){.kind = LINK_OUTPUT,
		                                            .bytes = event->bytes,
		                                            .is_stderr = event->is_stderr,
		                                            .time_ms = event->time_ms});
	return event->missing == 0 || link_emit(link, &(struct link_event){.kind = LINK_GAP});
}

static void emit_slice(void *context)
{
	struct record_link *self = context;
	struct link *link = self->link;
	struct record_replay *replay = self->replay;
	bool has_more = replay->screen.length > 0;
	if (has_more) {
		struct span slice = span_first(buffer_span(&replay->screen), SLICE_SIZE);
		if (!emit_output(link, slice))
			return;
		buffer_consume(&replay->screen, slice.length);
	} else {
		struct record_event event;
		for (size_t size = 0;
		     size < SLICE_SIZE && (has_more = record_reader_next(replay->reader, &event));
		     size += event.bytes.length + SLICE_SIZE / EVENTS_A_SLICE) {
			if (!emit_process_event(link, &event))
				return;
		}
	}
	struct link_event exit = {LINK_EXIT, .exit = record_reader_job(replay->reader)->exit};
	if (!has_more) {
		if (link_emit(link, &exit))
			link_end(link, LINK_FINISHED, NULL);
	} else if (!self->paused) {
		loop_timer_start(self->timer, 0);
	}
}

static void start_emitting(struct record_link *self)
{
	struct link *link = self->link;
	const struct record_replay *replay = self->replay;
	struct link_event ready = {LINK_READY,
	                           .can = {.restore_screen = true, .report_size = true}};
	struct link_event screen = {LINK_SCREEN, .cols = replay->cols, .rows = replay->rows};
	link->options.read_only = true;
	if (link_emit(link, &ready) && (replay->cols == 0 || link_emit(link, &screen)) &&
	    !self->paused)
		loop_timer_start(self->timer, 0);
}

struct screen_job {
	struct record_replay *replay;
};

static void draw_screen(void *data, const struct work *work)
{
	struct record_replay *replay = ((struct screen_job *)data)->replay;
	const struct job *job = record_reader_job(replay->reader);
	struct terminal *terminal =
		terminal_create(job->cols ? job->cols : 1, job->rows ? job->rows : 1,
	                        replay->history_lines, NULL, NULL);
	struct record_event event;
	while (!work_cancelled(work) && record_reader_next(replay->reader, &event))
		record_reader_show(replay->reader, &event, terminal);
	terminal_snapshot(terminal, replay->history_lines, &replay->screen);
	replay->cols = terminal_cols(terminal);
	replay->rows = terminal_rows(terminal);
	terminal_destroy(terminal);
}

static void on_screen_drawn(void *context, void *data)
{
	struct record_link *self = context;
	struct screen_job *job = data;
	self->replay = job->replay;
	job->replay = NULL;
	start_emitting(self);
}

static void screen_job_free(void *data)
{
	replay_free(((struct screen_job *)data)->replay);
	free(data);
}

static void on_record(void *context, struct span record)
{
	buffer_append_span(&((struct record_link *)context)->replay->record, record);
}

static void on_record_read(void *context, const struct error *error)
{
	static const struct work_type drawing = {draw_screen, on_screen_drawn, screen_job_free};
	struct record_link *self = context;
	struct record_replay *replay = self->replay;
	struct error damage;
	if (!error)
		replay->reader = record_reader_create(buffer_span(&replay->record), &damage);
	if (error && (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_STOPPED ||
	              error->kind == ERROR_UNSUPPORTED || error->kind == ERROR_DENIED)) {
		self->if_missing(self->link->call);
	} else if (!replay->reader) {
		call_end(self->link->call, error ? error : &damage);
	} else if (self->link->options.job.kind == JOB_PROCESS) {
		start_emitting(self);
	} else {
		struct screen_job *job = xmalloc(sizeof(*job));
		job->replay = replay;
		self->replay = NULL;
		work_start(self->link->scope, &drawing, job, self);
	}
}

static void close_link(struct link *link)
{
	replay_free(((struct record_link *)link->connection)->replay);
}

static void pause_link(struct link *link, bool paused)
{
	struct record_link *self = link->connection;
	self->paused = paused;
	if (paused)
		loop_timer_stop(self->timer);
	else
		loop_timer_start(self->timer, 0);
}

void record_link_open(struct link *link, operation *if_missing)
{
	static const struct link_operations operations = {.close = close_link, .pause = pause_link};
	const struct link_options *options = &link->options;
	if (options->resume || !backend_can(link->backend, CAN_REPLAY_PAST)) {
		if_missing(link->call);
		return;
	}
	struct record_link *self = scope_alloc(link->scope, sizeof(*self));
	*self = (struct record_link){link, if_missing, xcalloc(1, sizeof(*self->replay)),
	                             loop_timer_create(link->scope, emit_slice, self)};
	self->replay->history_lines = options->history_lines;
	link_change_operations(link, &operations);
	link->connection = self;
	/* Panes that come back by themselves may be many, and each wants its screen at once. */
	backend_read_record(link->backend, link->scope, &options->job, options->passive, on_record,
	                    on_record_read, self);
}
