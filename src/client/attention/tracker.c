#include "client/attention/tracker.h"

#include "client/core/client.h"
#include "loop/loop.h"
#include "term/activity.h"

struct attention_tracker {
	struct client *client;
	struct activity *activity;
	attention_tracker_listener *listener;
	void *context;
	struct loop_timer *tick_timer;  /* while the activity is unsettled */
	struct loop_timer *judge_timer; /* for when the attention may have changed */
	struct attention attention;
	bool inherited; /* it stands until something happens, since a replay cannot show it */
	bool heard_live;
	uint64_t seen_id;
	bool ended, exited;
};

static uint64_t now(const struct attention_tracker *tracker)
{
	return loop_now(client_loop(tracker->client));
}

static void judge(void *context)
{
	struct attention_tracker *tracker = context;
	struct job_activity report = activity_report(tracker->activity, now(tracker));
	report.known = !tracker->ended;
	struct attention attention =
		attention_of_activity(tracker->client, &report, tracker->exited, tracker->seen_id);
	if (attention.state == ATTENTION_QUIET && report.quiet_ms == now(tracker))
		attention.since_ms = now(tracker);
	strv_finish(&report.asking);
	if (tracker->ended && !tracker->exited)
		attention = (struct attention){ATTENTION_UNKNOWN, now(tracker)};
	if (tracker->inherited && !attention.asks)
		return;
	if (tracker->inherited && tracker->attention.asks)
		tracker->attention.event_id = attention.event_id;
	if (attention.stale_in_ms > 0)
		loop_timer_start(tracker->judge_timer, attention.stale_in_ms);
	bool alert =
		tracker->heard_live && attention_has_new_reason(&tracker->attention, &attention);
	if (attention_update(&tracker->attention, attention))
		tracker->listener(tracker->context, alert);
}

static void keep_ticking(struct attention_tracker *tracker)
{
	if (!tracker->ended && activity_is_unsettled(tracker->activity) &&
	    !loop_timer_running(tracker->tick_timer))
		loop_timer_start(tracker->tick_timer, ACTIVITY_TICK_MS);
}

static void tick(void *context)
{
	struct attention_tracker *tracker = context;
	activity_examine(tracker->activity, now(tracker));
	keep_ticking(tracker);
	if (activity_take_change(tracker->activity) ||
	    tracker->attention.state == ATTENTION_UNKNOWN)
		judge(tracker);
}

static void release_activity(void *context)
{
	activity_destroy(context);
}

struct attention_tracker *attention_tracker_create(struct client *client, struct scope *scope,
                                                   const struct terminal *terminal,
                                                   attention_tracker_listener *listener,
                                                   void *context)
{
	struct attention_tracker *tracker = scope_alloc(scope, sizeof(*tracker));
	*tracker =
		(struct attention_tracker){client, activity_create(terminal, 0), listener, context};
	scope_on_destroy(scope, release_activity, tracker->activity);
	tracker->tick_timer = loop_timer_create(scope, tick, tracker);
	tracker->judge_timer = loop_timer_create(scope, judge, tracker);
	return tracker;
}

const struct attention *attention_tracker_attention(const struct attention_tracker *tracker)
{
	return &tracker->attention;
}

void attention_tracker_inherit(struct attention_tracker *tracker, const struct attention *known)
{
	if (known->state == ATTENTION_QUIET || known->state == ATTENTION_NEEDED) {
		tracker->attention = *known;
		tracker->inherited = true;
	}
}

static void judge_soon(struct attention_tracker *tracker)
{
	tracker->inherited = false;
	loop_timer_start(tracker->judge_timer, 0);
}

void attention_tracker_note_output(struct attention_tracker *tracker, bool replayed)
{
	tracker->heard_live |= !replayed;
	tracker->inherited &= replayed;
	activity_note_output(tracker->activity, now(tracker), replayed);
	keep_ticking(tracker);
}

void attention_tracker_note_alert(struct attention_tracker *tracker, const char *title,
                                  const char *body)
{
	activity_note_alert(tracker->activity, now(tracker), title, body);
}

void attention_tracker_note_typing(struct attention_tracker *tracker, struct span bytes)
{
	activity_note_input(tracker->activity, now(tracker), bytes, false);
	keep_ticking(tracker);
	if (tracker->attention.state == ATTENTION_NEEDED)
		judge_soon(tracker);
}

void attention_tracker_note_seen(struct attention_tracker *tracker)
{
	if (tracker->attention.state != ATTENTION_NEEDED || tracker->attention.asks)
		return;
	if (!tracker->inherited)
		tracker->seen_id = tracker->attention.event_id;
	judge_soon(tracker);
}

void attention_tracker_note_end(struct attention_tracker *tracker, const struct exit_status *exit)
{
	if (exit && !tracker->ended)
		activity_note_exit(tracker->activity, now(tracker), *exit);
	tracker->ended = true;
	tracker->exited = exit != NULL;
	loop_timer_stop(tracker->tick_timer);
	judge_soon(tracker);
}
