/* Which item a subscriber gets next. */
#include "feed/internal.h"
#include "proto/lz4_message.h"
#include "term/queries.h"
#include "term/snapshot.h"

static bool fell_out(const struct subscriber *subscriber)
{
	return subscriber->reading.position < backlog_tail(subscriber->feed->backlog);
}

static bool screen_is_due(const struct subscriber *subscriber)
{
	const struct read_state *reading = &subscriber->reading;
	return reading->needs_screen ||
	       (fell_out(subscriber) && reading->subscription.view != FEED_VIEW_BYTES);
}

static void take_ready(struct subscriber *subscriber, struct feed_item *item)
{
	const struct backlog *backlog = subscriber->feed->backlog;
	subscriber->reading.sent_ready = true;
	item->kind = FEED_READY;
	backlog_size_at(backlog,
	                screen_is_due(subscriber) ? backlog_head(backlog)
	                                          : subscriber->reading.position,
	                &item->cols, &item->rows);
}

static void take_screen(struct subscriber *subscriber, struct feed_item *item)
{
	struct feed *feed = subscriber->feed;
	struct read_state *reading = &subscriber->reading;
	feed_catch_up(feed);
	if (reading->subscription.start > 0)
		link_screens_snapshot(feed, &reading->subscription, &reading->screen);
	else
		terminal_snapshot(feed->terminal, reading->subscription.history, &reading->screen);
	*item = (struct feed_item){
		.kind = FEED_SCREEN,
		.length = reading->screen.length,
		.cols = terminal_cols(feed->terminal),
		.rows = terminal_rows(feed->terminal),
		.gap = !reading->needs_screen,
	};
	reading->needs_screen = false;
	reading->screen_sent = 0;
	reading->position = feed_head(feed);
}

static void take_screen_piece(struct read_state *reading, struct feed_item *item)
{
	item->kind = FEED_SCREEN_PIECE;
	item->bytes = span_first(span_after(buffer_span(&reading->screen), reading->screen_sent),
	                         LZ4_PLAIN_MAX_LENGTH);
	reading->screen_sent += item->bytes.length;
}

/*
 * Narrows `item` to what comes before the first query, or to that query. Returns false if the
 * bytes end in what may yet become one.
 */
static bool single_out_query(struct subscriber *subscriber, struct feed_item *item)
{
	const struct feed *feed = subscriber->feed;
	uint64_t position = subscriber->reading.position;
	struct span query = query_find(item->bytes);
	if (query.data > item->bytes.data) {
		item->bytes.length = (size_t)(query.data - item->bytes.data);
		return true;
	}
	if (query.length == 0)
		return feed->ended || item->bytes.length >= BACKLOG_LOOKAHEAD ||
		       position + item->bytes.length < feed_head(feed);

	item->bytes = query;
	if (backlog_label_at(feed->backlog, position + query.length - 1).answerer !=
	    subscriber->serial) {
		item->kind = FEED_SKIP;
		item->length = query.length;
	}
	return true;
}

static bool take_from_backlog(struct subscriber *subscriber, struct feed_item *item)
{
	const struct backlog *backlog = subscriber->feed->backlog;
	struct read_state *reading = &subscriber->reading;
	if (reading->position >= backlog_head(backlog))
		return false;

	struct backlog_label label = backlog_label_at(backlog, reading->position);
	if (label.kind == BACKLOG_RESIZE) {
		*item = (struct feed_item){
			.kind = FEED_SIZE, .cols = label.cols, .rows = label.rows};
		reading->position++;
		return true;
	}
	*item = (struct feed_item){
		.kind = FEED_OUTPUT,
		.bytes = backlog_read(backlog, reading->position, LZ4_PLAIN_MAX_LENGTH),
		.from_stderr = label.kind == BACKLOG_STDERR,
		.time_ms = label.time_ms,
	};
	if (reading->subscription.answers && !single_out_query(subscriber, item))
		return false;
	/* Not for one that answers: this could cut a query in two, and hide it from us. */
	if (!reading->sent_live && !reading->subscription.answers)
		item->bytes = span_first(item->bytes, reading->live_from - reading->position);
	reading->position += item->bytes.length;
	return true;
}

static bool take_next(struct subscriber *subscriber, struct feed_item *item)
{
	const struct feed *feed = subscriber->feed;
	struct read_state *reading = &subscriber->reading;
	bool replay_is_over = !reading->sent_live && reading->position >= reading->live_from;
	if (!reading->sent_ready) {
		take_ready(subscriber, item);
	} else if (reading->screen.length > 0) {
		take_screen_piece(reading, item);
	} else if (reading->viewers_told != feed->viewers && !reading->subscription.viewer) {
		*item = (struct feed_item){.kind = FEED_VIEWERS, .viewers = feed->viewers};
		reading->viewers_told = feed->viewers;
	} else if (screen_is_due(subscriber)) {
		take_screen(subscriber, item);
	} else if (fell_out(subscriber)) {
		item->kind = FEED_TRUNCATED;
		reading->position = backlog_tail(feed->backlog);
	} else if (!replay_is_over && take_from_backlog(subscriber, item)) {
		return true;
	} else if (!reading->sent_live) {
		*item = (struct feed_item){.kind = FEED_LIVE};
		reading->sent_live = true;
	} else if (feed->writer[0] && !feed->ended && !reading->sent_writer) {
		*item = (struct feed_item){.kind = FEED_WRITER, .bytes = span_of(feed->writer)};
		reading->sent_writer = true;
	} else if (feed->ended && !reading->sent_exit) {
		*item = (struct feed_item){
			.kind = FEED_EXIT, .exit = feed->exit, .time_ms = feed->ended_ms};
		reading->sent_exit = true;
	} else {
		return false;
	}
	return true;
}

bool subscriber_next(struct subscriber *subscriber, struct feed_item *item)
{
	struct read_state *reading = &subscriber->reading;
	if (reading->screen_sent == reading->screen.length)
		buffer_finish(&reading->screen);
	*item = (struct feed_item){0};
	if (!take_next(subscriber, item))
		return false;
	item->position = reading->position + (item->kind == FEED_EXIT ? 1 : 0);

	/* There is nothing to acknowledge in a gap, nor in a screen before its end. */
	if (!reading->subscription.acknowledges || item->kind == FEED_SCREEN ||
	    item->kind == FEED_TRUNCATED)
		subscriber_progress(subscriber, reading->position);
	else if (item->kind == FEED_SCREEN_PIECE)
		subscriber_progress(subscriber, 0);
	/* A client that returns may be further on than when the job was held back for it. */
	if (item->kind == FEED_READY)
		feed_notify(subscriber->feed);
	return true;
}
