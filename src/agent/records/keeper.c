#include "agent/records/keeper.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "server/events.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"

enum {
	FLUSH_EVERY_MS = 1000,
	HAND_OVER_SIZE = 256 << 10,
	/* A segment holds this part of the budget before compression, up to a limit. */
	SEGMENTS_IN_BUDGET = 16,
	SEGMENT_OUTPUT_LIMIT = 8 << 20,
	/* A job may write this part of the budget at once, and from then on so much a second. That
	 * bounds what an endless flood costs the processor and the disk. */
	BURSTS_IN_BUDGET = 4,
	STEADY_BYTES_A_SECOND = 128 << 10,
	/* What is kept of the end of skipped output: of a session, and at least of a process. */
	FLOOD_END_LINES = 2000,
	FLOOD_END_SIZE = 128 << 10,
	PROCESS_COLS = 80,
	PROCESS_ROWS = 24,
};

struct record_keeper {
	char *folder;
	uint64_t budget;
	struct disk_queue *queue; /* NULL if the folder cannot be used, and then: */
	struct error failure;
	struct list records;
	struct server_timer *timer;
};

/* A stretch of a process's skipped output. */
struct skipped_events {
	struct buffer events;
	uint64_t position, time_ms;
};

struct kept_record {
	struct list link;
	struct record_keeper *keeper;
	struct job *job;
	const struct terminal *terminal;
	bool description_is_stale;

	uint64_t position;    /* all output so far */
	struct buffer events; /* not yet handed to the disk */
	unsigned flags;       /* for those */
	bool unsynced;
	uint64_t segment_room; /* 0 if the next event needs a new segment */
	uint64_t allowance, allowance_ms;

	bool skipping;
	uint64_t skipped;     /* since the last flush */
	int64_t skipped_from; /* a session's top line when the skipping began */
	struct skipped_events older, newer;
};

static void flush_soon(struct record_keeper *keeper)
{
	if (!server_timer_running(keeper->timer))
		server_timer_start(keeper->timer, FLUSH_EVERY_MS);
}

static void hand_over(struct kept_record *record, unsigned flags)
{
	if (record->description_is_stale)
		disk_queue_describe(record->keeper->queue, record->job);
	record->description_is_stale = false;
	if (record->events.length == 0 && !record->unsynced && !(flags & RECORD_ENDS_SEGMENT))
		return;
	disk_queue_write(record->keeper->queue, record->job->id, &record->events,
	                 record->flags | flags);
	record->flags = 0;
	record->unsynced = !(flags & RECORD_SYNC);
}

static void put_screen(struct kept_record *record, uint64_t time_ms, int history_lines)
{
	struct buffer cells = {0}, screen = {0};
	struct picture_store pictures = {0};
	terminal_snapshot_apart(record->terminal, history_lines, &pictures, &cells);
	/* Pixels that every segment repeats must not crowd out the output. */
	if (pictures.bytes <= record->segment_room / 2)
		snapshot_pictures(&pictures, &screen);
	buffer_append_span(&screen, buffer_span(&cells));
	record_put_bytes(&record->events, time_ms, RECORD_CODE_SCREEN, buffer_span(&screen));
	picture_store_finish(&pictures);
	buffer_finish(&cells);
	buffer_finish(&screen);
}

static void begin_segment(struct kept_record *record, uint64_t position, uint64_t time_ms,
                          int history_lines)
{
	const struct terminal *terminal = record->terminal;
	hand_over(record, RECORD_SYNC);
	record->flags = RECORD_BEGINS_SEGMENT;
	record->segment_room =
		MIN(record->keeper->budget / SEGMENTS_IN_BUDGET, (uint64_t)SEGMENT_OUTPUT_LIMIT);
	record_put_begin(&record->events, time_ms,
	                 terminal ? terminal_cols(terminal) : PROCESS_COLS,
	                 terminal ? terminal_rows(terminal) : PROCESS_ROWS, position);
	if (terminal)
		put_screen(record, time_ms, history_lines);
}

static void begin_skipping(struct kept_record *record)
{
	if (!record->skipping && record->terminal)
		record->skipped_from = terminal_screen_line(record->terminal);
	record->skipping = true;
}

static void end_skipping(struct kept_record *record)
{
	record->skipping = false;
	buffer_finish(&record->older.events);
	buffer_finish(&record->newer.events);
}

static void skip(struct kept_record *record, enum record_code code, struct span bytes,
                 uint64_t time_ms)
{
	begin_skipping(record);
	record->skipped += bytes.length;
	if (record->terminal)
		return;
	if (record->newer.events.length >= FLOOD_END_SIZE) {
		struct buffer spare = record->older.events;
		buffer_truncate(&spare, 0);
		record->older = record->newer;
		record->newer.events = spare;
	}
	if (record->newer.events.length == 0) {
		record->newer.position = record->position;
		record->newer.time_ms = time_ms;
	}
	record_put_bytes(&record->newer.events, time_ms, code, bytes);
}

static void write_flood_end(struct kept_record *record)
{
	if (record->terminal) {
		int64_t scrolled = terminal_screen_line(record->terminal) - record->skipped_from;
		begin_segment(record, record->position, clock_wall_ms(),
		              (int)MAX(0, MIN(scrolled, FLOOD_END_LINES)));
	} else {
		const struct skipped_events *first =
			record->older.events.length > 0 ? &record->older : &record->newer;
		begin_segment(record, first->position, first->time_ms, 0);
		buffer_append_span(&record->events, buffer_span(&record->older.events));
		buffer_append_span(&record->events, buffer_span(&record->newer.events));
	}
	record->flags |= RECORD_IS_FLOOD_END;
}

static void flush(struct kept_record *record, bool is_last)
{
	if (!is_last && disk_queue_is_full(record->keeper->queue)) {
		flush_soon(record->keeper);
		return;
	}
	if (record->skipped > 0)
		write_flood_end(record);
	/* While the disk fails, each flush that has something new is one more try. */
	if (record->skipped > STEADY_BYTES_A_SECOND)
		flush_soon(record->keeper);
	else if (!record->job->record_error)
		end_skipping(record);
	record->skipped = 0;
	hand_over(record, RECORD_SYNC | (is_last ? RECORD_ENDS_SEGMENT : 0));
}

static void flush_all(void *context)
{
	struct record_keeper *keeper = context;
	LIST_FOR_EACH (struct kept_record, record, &keeper->records, link)
		flush(record, false);
}

static bool spend_allowance(struct kept_record *record, size_t length)
{
	uint64_t now_ms = clock_monotonic_ms();
	uint64_t earned = (now_ms - record->allowance_ms) * STEADY_BYTES_A_SECOND / 1000;
	record->allowance =
		MIN(record->allowance + earned, record->keeper->budget / BURSTS_IN_BUDGET);
	record->allowance_ms = now_ms;
	if (length > record->allowance)
		return false;
	record->allowance -= length;
	return true;
}

/* Returns whether an event with so many bytes is to be kept. If so, it has a segment to go in. */
static bool make_room(struct kept_record *record, size_t length, uint64_t time_ms)
{
	flush_soon(record->keeper);
	length += RECORD_EVENT_HEADER;
	if (record->skipping || disk_queue_is_full(record->keeper->queue) ||
	    !spend_allowance(record, length))
		return false;
	if (record->segment_room == 0) {
		begin_segment(record, record->position, time_ms, 0);
	} else if (record->events.length >= HAND_OVER_SIZE) {
		hand_over(record, 0);
		/* This is a flood, and growing the buffer again would copy it several times. */
		buffer_reserve(&record->events, HAND_OVER_SIZE + 2 * RECORD_MAX_EVENT);
	}
	record->segment_room -= MIN(record->segment_room, length);
	return true;
}

void kept_record_output(struct kept_record *record, struct span bytes, bool is_stderr)
{
	if (!record)
		return;
	enum record_code code = is_stderr ? RECORD_CODE_STDERR : RECORD_CODE_OUTPUT;
	uint64_t time_ms = clock_wall_ms();
	if (make_room(record, bytes.length, time_ms))
		record_put_bytes(&record->events, time_ms, code, bytes);
	else
		skip(record, code, bytes, time_ms);
	record->position += bytes.length;
}

void kept_record_resize(struct kept_record *record, int cols, int rows)
{
	uint64_t time_ms = clock_wall_ms();
	if (record && make_room(record, RECORD_SIZE_LENGTH, time_ms))
		record_put_resize(&record->events, time_ms, cols, rows);
	else if (record)
		begin_skipping(record);
}

static void on_written(void *context, const char *id, const struct error *error)
{
	struct record_keeper *keeper = context;
	LIST_FOR_EACH (struct kept_record, record, &keeper->records, link) {
		if (strcmp(record->job->id, id) != 0)
			continue;
		if (error) {
			buffer_finish(&record->events);
			record->segment_room = 0;
			begin_skipping(record);
		}
		if (!error == !record->job->record_error)
			continue;
		xstrset(&record->job->record_error, error ? error->cause : NULL);
		disk_queue_describe(keeper->queue, record->job);
	}
}

struct record_keeper *record_keeper_create(struct server *server, const char *folder,
                                           uint64_t budget, struct job_list *earlier)
{
	struct record_keeper *keeper = xcalloc(1, sizeof(*keeper));
	keeper->folder = xstrdup(folder);
	keeper->budget = budget;
	keeper->timer = server_timer_create(server, flush_all, keeper);
	list_init(&keeper->records);
	struct record_store *store = record_store_open(folder, budget, earlier, &keeper->failure);
	if (store)
		keeper->queue = disk_queue_create(server, store, on_written, keeper);
	return keeper;
}

void record_keeper_destroy(struct record_keeper *keeper)
{
	if (keeper->queue)
		disk_queue_destroy(keeper->queue);
	server_timer_destroy(keeper->timer);
	free(keeper->folder);
	free(keeper);
}

const char *record_keeper_folder(const struct record_keeper *keeper)
{
	return keeper->folder;
}

bool record_keeper_flush(struct record_keeper *keeper, struct disk_waiter *waiter)
{
	if (!keeper->queue)
		return false;
	flush_all(keeper);
	disk_queue_wait(keeper->queue, waiter);
	return true;
}

struct kept_record *kept_record_open(struct record_keeper *keeper, struct job *job,
                                     const struct terminal *terminal)
{
	if (!keeper->queue) {
		if (!job->from_record)
			xstrset(&job->record_error, keeper->failure.cause);
		return NULL;
	}
	struct kept_record *record = xmalloc(sizeof(*record));
	*record = (struct kept_record){
		.keeper = keeper,
		.job = job,
		.terminal = terminal,
		.allowance = keeper->budget,
		.allowance_ms = clock_monotonic_ms(),
	};
	list_append(&keeper->records, &record->link);
	if (!job->from_record)
		kept_record_update(record);
	return record;
}

void kept_record_update(struct kept_record *record)
{
	if (!record)
		return;
	record->description_is_stale = true;
	flush(record, record->job->exited);
}

static void kept_record_free(struct kept_record *record)
{
	list_remove(&record->link);
	end_skipping(record);
	buffer_finish(&record->events);
	free(record);
}

void kept_record_close(struct kept_record *record)
{
	if (!record)
		return;
	if (!record->job->exited)
		flush(record, true);
	kept_record_free(record);
}

void kept_record_delete(struct kept_record *record)
{
	if (!record)
		return;
	disk_queue_remove(record->keeper->queue, record->job->id);
	kept_record_free(record);
}
