#include "client/attention/tracker.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "base/units.h"
#include "client/core/client.h"
#include "client/core/questions.h"
#include "loop/loop.h"
#include "term/prompt_signs.h"

enum {
	EXAMINE_AFTER_MS = 500,
	LONG_COMMAND_MS = 10000,
};

/* FNV-1a hashes of a screen. Styles are left out, so that a blinking cursor is no sign of work. */
struct fingerprint {
	uint64_t text;
	uint64_t words; /* which a spinner, a clock or a counter leaves as it is */
};

struct attention_tracker {
	struct client *client;
	const struct terminal *terminal;
	attention_tracker_listener *listener;
	void *context;
	struct loop_timer *examine_timer;
	struct loop_timer *quiet_timer; /* while it runs, the job is working */
	struct loop_timer *judge_timer;
	struct attention attention;
	bool spinning; /* as the listener last heard */

	bool fresh_output; /* live, since the last examination */
	bool heard_live;
	int64_t screen_line;
	struct fingerprint fingerprint;
	uint64_t changed_at_ms;
	uint64_t typed_at_ms;
	bool at_prompt;
	uint64_t left_prompt_at_ms; /* 0 unless a command is known to be running */
	char question[JOB_ALERT_SIZE];
	char alert[JOB_ALERT_SIZE];
	bool ended, exited;
};

static uint64_t now(const struct attention_tracker *tracker)
{
	return loop_now(client_loop(tracker->client));
}

static struct attention verdict(const struct attention_tracker *tracker)
{
	struct attention attention = {.since_ms = now(tracker),
	                              .news_ms = tracker->attention.news_ms};
	if (tracker->ended) {
		attention.state = tracker->exited ? ATTENTION_EXITED : ATTENTION_UNKNOWN;
	} else if (tracker->question[0] || tracker->alert[0]) {
		attention.state = ATTENTION_NEEDED;
		attention.asks = tracker->question[0];
		memcpy(attention.reason, tracker->question[0] ? tracker->question : tracker->alert,
		       sizeof(attention.reason));
	} else if (loop_timer_running(tracker->quiet_timer)) {
		attention.state = ATTENTION_WORKING;
	} else {
		attention.state = ATTENTION_QUIET;
		if (tracker->changed_at_ms)
			attention.since_ms = tracker->changed_at_ms;
	}
	return attention;
}

static void judge(void *context)
{
	struct attention_tracker *tracker = context;
	struct attention attention = verdict(tracker);
	bool same_state = attention.state == tracker->attention.state;
	bool spinning = attention_is_spinning(&attention, now(tracker));
	if (same_state && spinning == tracker->spinning &&
	    strcmp(attention.reason, tracker->attention.reason) == 0)
		return;
	tracker->spinning = spinning;
	if (same_state)
		attention.since_ms = tracker->attention.since_ms;
	tracker->attention = attention;
	tracker->listener(tracker->context, !same_state && attention.state == ATTENTION_NEEDED &&
	                                            tracker->heard_live);
}

static const uint64_t EMPTY_HASH = 0xcbf29ce484222325U;

static uint64_t mix(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * 0x100000001b3U;
}

static bool is_letter(uint32_t glyph)
{
	if (glyph < 0x80)
		return (glyph | 0x20) >= 'a' && (glyph | 0x20) <= 'z';
	utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)glyph);
	return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

/* A letter that stands alone is no word: it is the unit of a counter, as in "1m 5s". */
static void add_line(struct fingerprint *fingerprint, const struct line *line)
{
	uint64_t previous_letter = 0;
	for (int col = 0; col < line->length; col++) {
		uint32_t glyph = line->cells[col].glyph;
		if (line->cells[col].width == 0)
			continue;
		if (glyph > ' ')
			fingerprint->text = mix(fingerprint->text, glyph | (uint64_t)col << 32);
		uint32_t letter = is_letter(glyph) ? glyph : 0;
		if (letter && previous_letter)
			fingerprint->words =
				mix(fingerprint->words, letter | previous_letter << 32);
		previous_letter = letter;
	}
}

static struct fingerprint fingerprint_of(const struct terminal *terminal)
{
	struct fingerprint fingerprint = {EMPTY_HASH, EMPTY_HASH};
	for (int row = 0; row < terminal_rows(terminal); row++)
		add_line(&fingerprint,
		         terminal_line(terminal, terminal_screen_line(terminal) + row));
	return fingerprint;
}

static void note_work(struct attention_tracker *tracker, bool news)
{
	tracker->changed_at_ms = now(tracker);
	if (news || !loop_timer_running(tracker->quiet_timer))
		tracker->attention.news_ms = now(tracker);
	loop_timer_start(tracker->quiet_timer,
	                 1000ULL * (unsigned)client_config(tracker->client)->quiet_after);
}

static void look_for_question(struct attention_tracker *tracker)
{
	struct strv lines = {0};
	prompt_question_lines(tracker->terminal, &lines);
	const char *question = questions_find(client_questions(tracker->client), &lines);
	text_copy_printable(tracker->question, sizeof(tracker->question),
	                    span_of(question ? question : ""));
	strv_finish(&lines);
}

static void follow_prompt(struct attention_tracker *tracker)
{
	bool at_prompt = prompt_is_at_cursor(tracker->terminal);
	uint64_t ran_ms = now(tracker) - tracker->left_prompt_at_ms;
	bool unattended = now(tracker) - tracker->typed_at_ms >= LONG_COMMAND_MS;
	if (at_prompt && tracker->left_prompt_at_ms && ran_ms >= LONG_COMMAND_MS && unattended)
		snprintf(tracker->alert, sizeof(tracker->alert), "a command finished after %s",
		         format_duration(ran_ms).text);
	if (at_prompt) {
		tracker->left_prompt_at_ms = 0;
		loop_timer_stop(tracker->quiet_timer);
	} else if (tracker->at_prompt) {
		tracker->left_prompt_at_ms = now(tracker);
	}
	tracker->at_prompt = at_prompt;
}

/* A screen that scrolls is at work, so a flood costs no reading of cells. */
static void examine(void *context)
{
	struct attention_tracker *tracker = context;
	int64_t screen_line = terminal_screen_line(tracker->terminal);
	bool scrolled = screen_line != tracker->screen_line;
	struct fingerprint fingerprint =
		scrolled ? (struct fingerprint){0} : fingerprint_of(tracker->terminal);
	if (tracker->fresh_output && (scrolled || fingerprint.text != tracker->fingerprint.text))
		note_work(tracker, scrolled || fingerprint.words != tracker->fingerprint.words);
	tracker->fresh_output = false;
	tracker->screen_line = screen_line;
	tracker->fingerprint = fingerprint;

	if (scrolled)
		loop_timer_start(tracker->examine_timer, EXAMINE_AFTER_MS);
	/* A dialog may scroll too, by clearing the screen for each repaint. */
	bool may_ask =
		!scrolled || tracker->question[0] || !terminal_cursor(tracker->terminal).visible;
	if (may_ask && !terminal_modes(tracker->terminal)->synchronized)
		look_for_question(tracker);
	follow_prompt(tracker);
	judge(tracker);
}

struct attention_tracker *attention_tracker_create(struct client *client, struct scope *scope,
                                                   const struct terminal *terminal,
                                                   attention_tracker_listener *listener,
                                                   void *context)
{
	struct attention_tracker *tracker = scope_alloc(scope, sizeof(*tracker));
	*tracker = (struct attention_tracker){client, terminal, listener, context};
	tracker->examine_timer = loop_timer_create(scope, examine, tracker);
	tracker->quiet_timer = loop_timer_create(scope, judge, tracker);
	tracker->judge_timer = loop_timer_create(scope, judge, tracker);
	return tracker;
}

const struct attention *attention_tracker_attention(const struct attention_tracker *tracker)
{
	return &tracker->attention;
}

void attention_tracker_inherit(struct attention_tracker *tracker, const struct attention *known)
{
	if (known->state == ATTENTION_UNKNOWN || known->state == ATTENTION_EXITED)
		return;
	if (known->state == ATTENTION_WORKING)
		note_work(tracker, true);
	else if (known->state == ATTENTION_QUIET)
		tracker->changed_at_ms = known->since_ms;
	else
		memcpy(known->asks ? tracker->question : tracker->alert, known->reason,
		       sizeof(known->reason));
	tracker->attention = verdict(tracker);
	tracker->attention.since_ms = known->since_ms;
}

void attention_tracker_note_output(struct attention_tracker *tracker, bool replayed)
{
	tracker->fresh_output |= !replayed;
	tracker->heard_live |= !replayed;
	if (!loop_timer_running(tracker->examine_timer))
		loop_timer_start(tracker->examine_timer, EXAMINE_AFTER_MS);
}

void attention_tracker_note_bell(struct attention_tracker *tracker)
{
	bool own = tracker->typed_at_ms && now(tracker) - tracker->typed_at_ms < PROMPT_OWN_BELL_MS;
	if (!own && !tracker->alert[0])
		attention_tracker_note_notification(tracker, "", "");
}

void attention_tracker_note_notification(struct attention_tracker *tracker, const char *title,
                                         const char *body)
{
	job_alert_compose(tracker->alert, title, body);
	loop_timer_start(tracker->judge_timer, 0);
}

void attention_tracker_note_typing(struct attention_tracker *tracker)
{
	tracker->typed_at_ms = now(tracker);
	attention_tracker_note_seen(tracker);
}

void attention_tracker_note_seen(struct attention_tracker *tracker)
{
	if (tracker->alert[0])
		loop_timer_start(tracker->judge_timer, 0);
	tracker->alert[0] = '\0';
}

void attention_tracker_note_end(struct attention_tracker *tracker, bool exited)
{
	tracker->ended = true;
	tracker->exited = exited;
	loop_timer_stop(tracker->quiet_timer);
	loop_timer_start(tracker->judge_timer, 0);
}
