#include "feed/feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/digest.h"
#include "base/units.h"
#include "feed/internal.h"
#include "term/wire_colors.h"

enum {
	BACKED_UP_ABOVE = 256 * 1024,
	/* Past this, the program is asking without ever reading the answers. */
	REPLY_LIMIT = 1024 * 1024,
	FULL_ABOVE = 16 * 1024 * 1024,
	SHRUNK_HISTORY_LINES = 200,
};

static const char cursor_prefix[] = "v1-";

void feed_notify(struct feed *feed)
{
	if (feed->callbacks)
		feed->callbacks->changed(feed->context);
}

static void wake_subscribers(struct feed *feed)
{
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link)
		subscriber->callbacks->wake(subscriber->context);
}

static void on_reply(void *context, struct span bytes)
{
	struct feed *feed = context;
	if (feed->answerer == ANSWERED_BY_FEED && !feed->options.relayed &&
	    feed->input.length < REPLY_LIMIT)
		buffer_append_span(&feed->input, bytes);
}

static void on_notify(void *context, const char *title, const char *body)
{
	struct feed *feed = context;
	activity_note_alert(feed->activity, feed->options.clock_ms(), title, body);
}

static void on_bell(void *context)
{
	on_notify(context, "", "");
}

struct feed *feed_create(const struct feed_options *options, const struct feed_callbacks *callbacks,
                         void *context)
{
	static const struct terminal_callbacks terminal_callbacks = {
		.reply = on_reply, .bell = on_bell, .notify = on_notify};
	struct feed *feed = xmalloc(sizeof(*feed));
	*feed = (struct feed){
		.options = *options,
		.callbacks = callbacks,
		.context = context,
		.backlog = backlog_create(options->backlog_size, options->cols, options->rows),
		.cols = options->cols,
		.rows = options->rows,
	};
	random_hex(feed->id, sizeof(feed->id));
	list_init(&feed->attached);
	list_init(&feed->absent);
	list_init(&feed->checkpoints);
	list_init(&feed->link_screens);
	if (options->kind == JOB_SESSION)
		feed->terminal = terminal_create(options->cols, options->rows, options->scrollback,
		                                 &terminal_callbacks, feed);
	if (feed->terminal && options->colors)
		wire_colors_apply(options->colors, feed->terminal);
	feed->activity = activity_create(feed->terminal, options->clock_ms());
	return feed;
}

void feed_free_if_unused(struct feed *feed)
{
	if (feed->callbacks || !list_empty(&feed->attached))
		return;
	for (struct list *link; (link = list_pop(&feed->absent));)
		subscriber_free(CONTAINER_OF(link, struct subscriber, link));
	if (feed->terminal)
		terminal_destroy(feed->terminal);
	activity_destroy(feed->activity);
	checkpoints_clear(feed);
	link_screens_clear(feed);
	backlog_destroy(feed->backlog);
	buffer_finish(&feed->input);
	free(feed);
}

void feed_release(struct feed *feed)
{
	feed->callbacks = NULL;
	feed_free_if_unused(feed);
}

static uint32_t choose_answerer(struct feed *feed)
{
	const struct subscriber *chosen = NULL;
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link) {
		if (subscriber_can_answer(subscriber) &&
		    (!chosen || subscriber->typing_turn > chosen->typing_turn))
			chosen = subscriber;
	}
	return chosen ? chosen->serial : ANSWERED_BY_FEED;
}

void feed_catch_up(struct feed *feed)
{
	if (feed->terminal) {
		if (feed->unparsed.length > 0)
			terminal_write(feed->terminal, feed->unparsed);
		terminal_resize(feed->terminal, feed->cols, feed->rows);
		link_screens_catch_up(feed, feed->unparsed);
	}
	feed->unparsed = (struct span){0};
}

void feed_write(struct feed *feed, enum backlog_kind kind, struct span bytes)
{
	feed->answerer = choose_answerer(feed);
	uint64_t now_ms = feed->options.clock_ms();
	backlog_append(feed->backlog, kind, bytes, feed->answerer, now_ms);
	activity_note_output(feed->activity, now_ms, false);
	/* Subscribers go first, so that they parse these bytes while we do. */
	feed->unparsed = bytes;
	wake_subscribers(feed);
	feed_catch_up(feed);
	checkpoints_update(feed);
	feed_update_focus(feed);
	feed_note_activity(feed);
	feed_notify(feed);
}

void feed_resize(struct feed *feed, int cols, int rows)
{
	if (!feed->terminal || (cols == feed->cols && rows == feed->rows))
		return;
	feed->cols = cols;
	feed->rows = rows;
	feed->was_resized = true;
	feed_note_activity(feed);
	backlog_resize(feed->backlog, cols, rows, feed->options.clock_ms());
	if (feed->callbacks->resized)
		feed->callbacks->resized(feed->context, cols, rows);
	/* As with output: subscribers reflow while we do. */
	wake_subscribers(feed);
	feed_catch_up(feed);
	checkpoints_update(feed);
}

const struct terminal *feed_terminal(const struct feed *feed)
{
	return feed->terminal;
}

void feed_end(struct feed *feed, struct exit_status exit)
{
	feed->ended = true;
	feed->ended_ms = feed->options.clock_ms();
	feed->exit = exit;
	/* Whoever waits for a process hears of its failure from the exit status. */
	activity_note_exit(feed->activity, feed->ended_ms,
	                   feed->is_followed && !feed->terminal ? (struct exit_status){0} : exit);
	buffer_finish(&feed->input);
	wake_subscribers(feed);
}

void feed_name_writer(struct feed *feed, const char *writer)
{
	snprintf(feed->writer, sizeof(feed->writer), "%s", writer);
	wake_subscribers(feed);
}

bool feed_was_delivered(const struct feed *feed)
{
	return feed->delivered;
}

size_t feed_memory(const struct feed *feed)
{
	return backlog_memory(feed->backlog) + link_screens_memory(feed) +
	       (feed->terminal ? terminal_history_size(feed->terminal) : 0);
}

void feed_shrink(struct feed *feed, size_t size)
{
	backlog_shrink(feed->backlog, size);
	link_screens_clear(feed);
	if (feed->terminal)
		terminal_set_scrollback(feed->terminal, SHRUNK_HISTORY_LINES);
}

uint64_t feed_hold_ms(struct feed *feed)
{
	uint64_t longest = 0;
	struct list *lists[] = {&feed->attached, &feed->absent};
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		LIST_FOR_EACH (struct subscriber, subscriber, lists[i], link) {
			uint64_t hold = subscriber_hold_ms(subscriber);
			longest = MAX(longest, hold);
		}
	}
	return longest;
}

struct span feed_input(const struct feed *feed)
{
	return buffer_span(&feed->input);
}

enum input_pressure feed_input_pressure(const struct feed *feed)
{
	if (feed->input.length > FULL_ABOVE)
		return INPUT_FULL;
	size_t limit = feed->options.relayed ? 0 : BACKED_UP_ABOVE;
	return feed->input.length > limit ? INPUT_BACKED_UP : INPUT_FLOWING;
}

void feed_input_consume(struct feed *feed, size_t length)
{
	enum input_pressure before = feed_input_pressure(feed);
	buffer_consume(&feed->input, length);
	if (feed->input.length == 0 && feed->input.capacity > REPLY_LIMIT)
		buffer_finish(&feed->input);
	if (feed_input_pressure(feed) != before)
		wake_subscribers(feed);
}

void feed_set_relay_ms(struct feed *feed, unsigned round_trip_ms)
{
	feed->relay_ms = round_trip_ms;
}

unsigned feed_relay_ms(const struct feed *feed)
{
	return feed->relay_ms;
}

bool feed_input_ended(const struct feed *feed)
{
	return feed->input_ended;
}

uint64_t feed_head(const struct feed *feed)
{
	return backlog_head(feed->backlog);
}

void feed_cursor_format(const struct feed *feed, uint64_t position,
                        char cursor[CURSOR_MAX_LENGTH + 1])
{
	snprintf(cursor, CURSOR_MAX_LENGTH + 1, "%s%s%" PRIu64, cursor_prefix, feed->id, position);
}

bool feed_cursor_parse(const struct feed *feed, const char *cursor, uint64_t *position,
                       struct error *error)
{
	struct span id = span_after(span_of(cursor), strlen(cursor_prefix));
	if (!span_starts_with(span_of(cursor), cursor_prefix) ||
	    !parse_number(span_after(id, strlen(feed->id)), INT64_MAX, position))
		return error_set(error, ERROR_USAGE, "Invalid cursor");
	if (!span_starts_with(id, feed->id))
		return error_set(error, ERROR_USAGE, "The cursor belongs to another run");
	if (*position > feed_head(feed) + (feed->ended ? 1 : 0))
		return error_set(error, ERROR_USAGE, "The cursor is from the future");
	return true;
}
