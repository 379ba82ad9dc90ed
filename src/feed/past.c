#include "feed/past.h"

#include <stdlib.h>
#include <sys/param.h>

#include "feed/internal.h"
#include "proto/asciicast.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"

enum {
	CHECKPOINTS_PER_BACKLOG = 4,
	SLICE_SIZE = 32 * 1024,
};

/* A process writes bare line feeds, where a session's terminal has added the returns. */
static const char newline_mode[] = "\033[20h";

struct past_screen {
	struct list link;
	uint64_t position;
	uint64_t time_ms;
	struct buffer screen;
	struct picture_store pictures;
};

struct past {
	struct backlog *backlog;
	uint64_t position;
	uint64_t start_ms, now_ms, before_ms;
	struct buffer opening; /* the first event, if it is not from the backlog */
	bool has_begun;
	struct cast_writer writer;
};

static void checkpoint_free(struct past_screen *checkpoint)
{
	list_remove(&checkpoint->link);
	buffer_finish(&checkpoint->screen);
	picture_store_finish(&checkpoint->pictures);
	free(checkpoint);
}

void checkpoints_clear(struct feed *feed)
{
	for (struct list *link; (link = list_pop(&feed->checkpoints));)
		checkpoint_free(CONTAINER_OF(link, struct past_screen, link));
}

void checkpoints_update(struct feed *feed)
{
	if (!feed->terminal ||
	    !backlog_has_turned(feed->backlog, feed->checkpoint_position, CHECKPOINTS_PER_BACKLOG))
		return;
	LIST_FOR_EACH (struct past_screen, old, &feed->checkpoints, link) {
		if (old->position < backlog_tail(feed->backlog))
			checkpoint_free(old);
	}
	struct past_screen *checkpoint = xcalloc(1, sizeof(*checkpoint));
	checkpoint->position = feed->checkpoint_position = feed_head(feed);
	checkpoint->time_ms = feed->options.clock_ms();
	terminal_snapshot_apart(feed->terminal, 0, &checkpoint->pictures, &checkpoint->screen);
	list_append(&feed->checkpoints, &checkpoint->link);
}

static const struct past_screen *find_start(const struct feed *feed)
{
	uint64_t tail = backlog_tail(feed->backlog);
	LIST_FOR_EACH (const struct past_screen, checkpoint, &feed->checkpoints, link) {
		if (tail > 0 && checkpoint->position >= tail)
			return checkpoint;
	}
	return NULL;
}

struct past *past_create(const struct feed *feed, uint64_t before_ms)
{
	struct past *past = xcalloc(1, sizeof(*past));
	past->backlog = backlog_copy(feed->backlog);
	past->position = backlog_tail(feed->backlog);
	past->start_ms = past->now_ms = feed->options.clock_ms();
	past->before_ms = before_ms;

	const struct past_screen *checkpoint = find_start(feed);
	if (checkpoint) {
		past->position = checkpoint->position;
		past->start_ms = checkpoint->time_ms;
		snapshot_pictures(&checkpoint->pictures, &past->opening);
		buffer_append_span(&past->opening, buffer_span(&checkpoint->screen));
	} else if (past->position < feed_head(feed)) {
		past->start_ms = backlog_label_at(feed->backlog, past->position).time_ms;
		buffer_append_text(&past->opening, feed->terminal ? "" : newline_mode);
	}
	return past;
}

void past_destroy(struct past *past)
{
	backlog_destroy(past->backlog);
	buffer_finish(&past->opening);
	free(past);
}

static bool is_too_young(const struct past *past, uint64_t time_ms)
{
	return past->now_ms - time_ms < past->before_ms;
}

static void write_beginning(struct past *past, struct buffer *out)
{
	struct cast_header header = {.duration_ms = past->now_ms - past->start_ms};
	backlog_size_at(past->backlog, past->position, &header.cols, &header.rows);
	cast_write_header(out, &header);
	if (past->opening.length > 0 && !is_too_young(past, past->start_ms))
		cast_write_event(&past->writer, out,
		                 &(struct cast_event){CAST_OUTPUT, 0, buffer_span(&past->opening)});
	past->has_begun = true;
}

/* Returns false if there is none. */
static bool write_event(struct past *past, struct buffer *out)
{
	if (past->position == backlog_head(past->backlog))
		return false;
	struct backlog_label label = backlog_label_at(past->backlog, past->position);
	/* A stretch's time is that of its start, which may lie just before a checkpoint. */
	uint64_t time_ms = MAX(label.time_ms, past->start_ms);
	if (is_too_young(past, time_ms))
		return false;

	struct cast_event event = {
		CAST_RESIZE, time_ms - past->start_ms, {0}, label.cols, label.rows};
	if (label.kind != BACKLOG_RESIZE) {
		uint64_t left = backlog_label_end(past->backlog, past->position) - past->position;
		event.kind = CAST_OUTPUT;
		event.text = backlog_read(past->backlog, past->position, MIN(left, SLICE_SIZE));
	}
	past->position += event.kind == CAST_OUTPUT ? event.text.length : 1;
	cast_write_event(&past->writer, out, &event);
	return true;
}

bool past_write(struct past *past, struct buffer *out)
{
	size_t full = out->length + SLICE_SIZE;
	if (!past->has_begun)
		write_beginning(past, out);
	while (out->length < full) {
		if (!write_event(past, out))
			return false;
	}
	return true;
}
