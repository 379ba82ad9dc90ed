/* Who is subscribed, what they send, and how long the job waits for them. */
#include "feed/subscriber.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "feed/internal.h"
#include "term/wire_colors.h"

enum {
	ABSENT_LIMIT = 256,
	REPORTED_VIEWERS_LIMIT = 1000000,
	HOLD_LIMIT_MS = 10 * 1000,
	/* A gap in a process's output cannot be mended with a fresh screen. */
	PROCESS_HOLD_LIMIT_MS = 60 * 1000,
	/* How long an ended job is kept for a client that lost its link. */
	OWED_FOR_MS = 10 * 60 * 1000,
};

static uint64_t now_ms(const struct subscriber *subscriber)
{
	return subscriber->feed->options.clock_ms();
}

static uint64_t max_window(const struct feed *feed)
{
	return feed->options.backlog_size / 2;
}

static struct subscriber *subscriber_create(struct feed *feed, const char *client)
{
	struct subscriber *subscriber = xcalloc(1, sizeof(*subscriber));
	subscriber->feed = feed;
	subscriber->serial = ++feed->last_serial;
	subscriber->window = MIN_WINDOW;
	snprintf(subscriber->client, sizeof(subscriber->client), "%s", client ? client : "");
	return subscriber;
}

void subscriber_free(struct subscriber *subscriber)
{
	buffer_finish(&subscriber->reading.screen);
	free(subscriber);
}

/* Viewers have ids of their own, so that none can take the place of a presenter. */
static struct subscriber *find_client(struct feed *feed, const char *client, bool viewer)
{
	struct list *lists[] = {&feed->attached, &feed->absent};
	for (size_t i = 0; client && *client && i < COUNT_OF(lists); i++) {
		LIST_FOR_EACH (struct subscriber, subscriber, lists[i], link) {
			if (strcmp(subscriber->client, client) == 0 &&
			    subscriber->reading.subscription.viewer == viewer)
				return subscriber;
		}
	}
	return NULL;
}

static void begin_reading(struct subscriber *subscriber, const struct subscription *subscription)
{
	struct feed *feed = subscriber->feed;
	struct read_state *reading = &subscriber->reading;
	buffer_finish(&reading->screen);
	*reading = (struct read_state){.subscription = *subscription, .live_from = feed_head(feed)};
	reading->subscription.client = NULL;
	if (!feed->terminal) {
		reading->subscription.view = FEED_VIEW_BYTES;
		reading->subscription.answers = false;
	}
	bool resumes = subscription->resumes && subscription->position >= subscription->start;
	reading->needs_screen = !resumes && reading->subscription.view == FEED_VIEW_SCREEN;
	if (resumes)
		reading->position = subscription->position;
	else if (reading->needs_screen)
		reading->position = feed_head(feed);
}

static void count_viewers(struct feed *feed)
{
	size_t before = feed->viewers;
	feed->viewers = 0;
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link)
		feed->viewers += subscriber->reading.subscription.viewer +
		                 subscriber->reading.viewers_behind;
	if (feed->viewers != before && feed->callbacks && feed->callbacks->viewers)
		feed->callbacks->viewers(feed->context, feed->viewers);
	/* At the end, subscribers detach from inside a wake, which must not start another. */
	if (feed->viewers == before || feed->ended)
		return;
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link) {
		if (subscriber->reading.sent_ready && !subscriber->reading.subscription.viewer)
			subscriber->callbacks->wake(subscriber->context);
	}
}

struct subscriber *subscriber_attach(struct feed *feed, const struct subscription *subscription,
                                     const struct subscriber_callbacks *callbacks, void *context)
{
	struct subscriber *subscriber =
		find_client(feed, subscription->client, subscription->viewer);
	if (!subscriber)
		subscriber = subscriber_create(feed, subscription->client);
	else if (subscriber->callbacks)
		subscriber->callbacks->dismissed(subscriber->context, false);
	list_remove(&subscriber->link);
	list_append(&feed->attached, &subscriber->link);

	subscriber->callbacks = callbacks;
	subscriber->context = context;
	subscriber->left = false;
	subscriber->behind = false;
	begin_reading(subscriber, subscription);
	subscriber->acknowledged = subscriber->reading.position;
	if (!subscription->acknowledges)
		subscriber->window = max_window(feed);
	count_viewers(feed);
	return subscriber;
}

static void remember_absent(struct subscriber *subscriber)
{
	struct list *absent = &subscriber->feed->absent;
	subscriber->callbacks = NULL;
	subscriber->waited_since_ms = now_ms(subscriber);
	buffer_finish(&subscriber->reading.screen);
	if (list_count(absent) == ABSENT_LIMIT)
		subscriber_free(CONTAINER_OF(list_pop(absent), struct subscriber, link));
	list_append(absent, &subscriber->link);
}

void feed_expect(struct feed *feed, const char *client)
{
	struct subscriber *subscriber = subscriber_create(feed, client);
	subscriber->reading.subscription.acknowledges = true;
	subscriber->expected = feed->is_followed = true;
	remember_absent(subscriber);
}

void subscriber_detach(struct subscriber *subscriber)
{
	struct feed *feed = subscriber->feed;
	list_remove(&subscriber->link);
	if (subscriber->client[0] && !subscriber->reading.subscription.read_only)
		remember_absent(subscriber);
	else
		subscriber_free(subscriber);
	count_viewers(feed);
	feed_update_focus(feed);
	feed_notify(feed);
	feed_free_if_unused(feed);
}

void feed_evict(struct feed *feed)
{
	for (struct list *link; (link = list_pop(&feed->attached));) {
		struct subscriber *subscriber = CONTAINER_OF(link, struct subscriber, link);
		subscriber->callbacks->dismissed(subscriber->context, true);
		subscriber_free(subscriber);
	}
	count_viewers(feed);
	feed_notify(feed);
}

void feed_disconnect(struct feed *feed)
{
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link) {
		subscriber->callbacks->dismissed(subscriber->context, false);
		subscriber_detach(subscriber);
	}
}

void subscriber_report_viewers(struct subscriber *subscriber, uint64_t count)
{
	if (subscriber->reading.subscription.viewer)
		return;
	subscriber->reading.viewers_behind = MIN(count, REPORTED_VIEWERS_LIMIT);
	count_viewers(subscriber->feed);
}

void subscriber_leave(struct subscriber *subscriber)
{
	subscriber->left = true;
	subscriber->feed->delivered |= subscriber->expected && subscriber->reading.sent_exit &&
	                               !subscriber->feed->terminal;
	feed_notify(subscriber->feed);
}

static bool is_in_control(const struct subscriber *subscriber)
{
	const struct subscription *subscription = &subscriber->reading.subscription;
	return !subscription->read_only && !subscription->viewer && !subscriber->left;
}

bool subscriber_may_return(const struct subscriber *subscriber)
{
	return subscriber->client[0] && is_in_control(subscriber);
}

bool feed_is_owed(struct feed *feed)
{
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->absent, link) {
		if (subscriber_may_return(subscriber) &&
		    now_ms(subscriber) - subscriber->waited_since_ms < OWED_FOR_MS)
			return true;
	}
	return !list_empty(&feed->attached);
}

uint64_t subscriber_hold_ms(struct subscriber *subscriber)
{
	const struct feed *feed = subscriber->feed;
	bool attached = subscriber->callbacks != NULL;
	bool was_behind = subscriber->behind;
	subscriber->behind = is_in_control(subscriber) &&
	                     feed_head(feed) - subscriber->acknowledged > subscriber->window;
	if (!subscriber->behind)
		return 0;

	/* Silence counts only from here: a client with nothing to acknowledge says nothing. */
	uint64_t now = now_ms(subscriber);
	bool lossless = !feed->terminal && subscriber->reading.subscription.acknowledges;
	if (attached && (!was_behind || lossless))
		subscriber->waited_since_ms = now;
	uint64_t deadline =
		subscriber->waited_since_ms + (lossless ? PROCESS_HOLD_LIMIT_MS : HOLD_LIMIT_MS);
	return now < deadline ? deadline - now : 0;
}

bool subscriber_can_answer(struct subscriber *subscriber)
{
	if (!subscriber->reading.subscription.answers || !is_in_control(subscriber))
		return false;
	bool given_up_on = subscriber_hold_ms(subscriber) == 0 && subscriber->behind;
	return !given_up_on;
}

void subscriber_progress(struct subscriber *subscriber, uint64_t position)
{
	subscriber->acknowledged = MAX(subscriber->acknowledged, position);
	if (!subscriber->behind)
		return;
	subscriber->waited_since_ms = now_ms(subscriber);
	feed_notify(subscriber->feed);
}

void subscriber_acknowledge(struct subscriber *subscriber, uint64_t position, uint64_t window)
{
	subscriber->window = MIN(MAX(window, MIN_WINDOW), max_window(subscriber->feed));
	subscriber_progress(subscriber, MIN(position, subscriber->reading.position));
}

static bool may_type(const struct subscriber *subscriber)
{
	const struct feed *feed = subscriber->feed;
	return !subscriber->reading.subscription.read_only && !feed->ended && feed->callbacks;
}

static bool may_control(const struct subscriber *subscriber)
{
	return may_type(subscriber) && !subscriber->reading.subscription.viewer;
}

void subscriber_type(struct subscriber *subscriber, struct span bytes)
{
	struct feed *feed = subscriber->feed;
	if (!may_type(subscriber) || bytes.length == 0)
		return;
	/* The stock protocol lets the latest size stand, whoever types. */
	if (subscriber->cols > 0 && subscriber->reading.subscription.acknowledges)
		feed_resize(feed, subscriber->cols, subscriber->rows);
	subscriber->typing_turn = ++feed->last_turn;
	subscriber->input_count += bytes.length;
	feed_note_typing(subscriber, bytes);
	if (!feed->input_ended)
		buffer_append_span(&feed->input, bytes);
	subscriber_progress(subscriber, 0);
	feed_notify(feed);
}

void subscriber_end_input(struct subscriber *subscriber)
{
	if (!may_control(subscriber) || subscriber->feed->terminal)
		return;
	subscriber->feed->input_ended = true;
	feed_notify(subscriber->feed);
}

void subscriber_resize(struct subscriber *subscriber, int cols, int rows)
{
	if (!may_control(subscriber))
		return;
	subscriber->cols = MIN(cols, TERMINAL_MAX_SIZE);
	subscriber->rows = MIN(rows, TERMINAL_MAX_SIZE);
	feed_resize(subscriber->feed, subscriber->cols, subscriber->rows);
	feed_update_focus(subscriber->feed);
	feed_notify(subscriber->feed);
}

void subscriber_set_colors(struct subscriber *subscriber, const struct frame_colors *colors)
{
	struct feed *feed = subscriber->feed;
	if (!may_control(subscriber) || !feed->terminal)
		return;
	struct cell_size before = terminal_outer_cell_size(feed->terminal);
	wire_colors_apply(colors, feed->terminal);
	if (!cell_size_equals(before, terminal_outer_cell_size(feed->terminal)) &&
	    feed->callbacks->resized)
		feed->callbacks->resized(feed->context, feed->cols, feed->rows);
}

void subscriber_interrupt(struct subscriber *subscriber)
{
	if (may_control(subscriber) && subscriber->feed->callbacks->interrupt)
		subscriber->feed->callbacks->interrupt(subscriber->feed->context);
}

void subscriber_terminate(struct subscriber *subscriber)
{
	if (may_control(subscriber) && subscriber->feed->callbacks->terminate)
		subscriber->feed->callbacks->terminate(subscriber->feed->context);
}

uint64_t subscriber_input_count(const struct subscriber *subscriber)
{
	return subscriber->input_count;
}
