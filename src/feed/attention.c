/* What a feed knows of its job's attention, and what it tells the program about the focus. */
#include "feed/internal.h"
#include "term/input.h"

void feed_on_activity(struct feed *feed, void (*listener)(void *context), void *context)
{
	feed->activity_listener = listener;
	feed->activity_context = context;
}

void feed_note_activity(struct feed *feed)
{
	if (feed->callbacks && feed->activity_listener)
		feed->activity_listener(feed->activity_context);
}

bool feed_examine(struct feed *feed, bool *changed)
{
	if (!feed->ended && activity_is_unsettled(feed->activity))
		activity_examine(feed->activity, feed->options.clock_ms());
	*changed |= activity_take_change(feed->activity) || feed->was_resized;
	feed->was_resized = false;
	return !feed->ended && activity_is_unsettled(feed->activity);
}

struct job_activity feed_activity(const struct feed *feed)
{
	return activity_report(feed->activity, feed->options.clock_ms());
}

/* A script that types, and a tile of the wall, give no size. */
static bool shows_screen(const struct subscriber *subscriber)
{
	return subscriber->cols > 0 && !subscriber->left &&
	       !subscriber->reading.subscription.read_only;
}

void feed_update_focus(struct feed *feed)
{
	if (!feed->terminal || feed->options.relayed || feed->ended)
		return;
	const struct terminal_modes *modes = terminal_modes(feed->terminal);
	feed->told_unfocused &= modes->focus_events;
	if (!modes->focus_events)
		return;
	bool is_shown = false, is_shown_raw = false;
	LIST_FOR_EACH (struct subscriber, subscriber, &feed->attached, link) {
		is_shown |= shows_screen(subscriber);
		is_shown_raw |=
			shows_screen(subscriber) && subscriber->reading.subscription.answers;
	}
	/* The TUI reports its own focus. A raw client's terminal reports only later changes. */
	if (feed->told_unfocused ? is_shown_raw : !is_shown)
		input_encode_focus(modes, is_shown, &feed->input);
	feed->told_unfocused = !is_shown;
}

void feed_note_typing(struct subscriber *subscriber, struct span bytes)
{
	struct feed *feed = subscriber->feed;
	bool is_person = shows_screen(subscriber) || subscriber->reading.subscription.viewer;
	activity_note_input(feed->activity, feed->options.clock_ms(), bytes, !is_person);
	feed_note_activity(feed);
}
