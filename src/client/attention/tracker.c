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

struct lookout {
	struct client *client;
	const struct terminal *terminal;
	lookout_listener *listener;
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

static uint64_t now(const struct lookout *lookout)
{
	return loop_now(client_loop(lookout->client));
}

static struct attention verdict(const struct lookout *lookout)
{
	struct attention attention = {.since_ms = now(lookout),
	                              .news_ms = lookout->attention.news_ms};
	if (lookout->ended) {
		attention.state = lookout->exited ? ATTENTION_EXITED : ATTENTION_UNKNOWN;
	} else if (lookout->question[0] || lookout->alert[0]) {
		attention.state = ATTENTION_NEEDED;
		attention.asks = lookout->question[0];
		memcpy(attention.reason, lookout->question[0] ? lookout->question : lookout->alert,
		       sizeof(attention.reason));
	} else if (loop_timer_running(lookout->quiet_timer)) {
		attention.state = ATTENTION_WORKING;
	} else {
		attention.state = ATTENTION_QUIET;
		if (lookout->changed_at_ms)
			attention.since_ms = lookout->changed_at_ms;
	}
	return attention;
}

static void judge(void *context)
{
	struct lookout *lookout = context;
	struct attention attention = verdict(lookout);
	bool same_state = attention.state == lookout->attention.state;
	bool spinning = attention_is_spinning(&attention, now(lookout));
	if (same_state && spinning == lookout->spinning &&
	    strcmp(attention.reason, lookout->attention.reason) == 0)
		return;
	lookout->spinning = spinning;
	if (same_state)
		attention.since_ms = lookout->attention.since_ms;
	lookout->attention = attention;
	lookout->listener(lookout->context, !same_state && attention.state == ATTENTION_NEEDED &&
	                                            lookout->heard_live);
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

static void note_work(struct lookout *lookout, bool news)
{
	lookout->changed_at_ms = now(lookout);
	if (news || !loop_timer_running(lookout->quiet_timer))
		lookout->attention.news_ms = now(lookout);
	loop_timer_start(lookout->quiet_timer,
	                 1000ULL * (unsigned)client_config(lookout->client)->quiet_after);
}

static void look_for_question(struct lookout *lookout)
{
	struct strv lines = {0};
	waiting_lines(lookout->terminal, &lines);
	const char *question = questions_find(client_questions(lookout->client), &lines);
	text_copy_printable(lookout->question, sizeof(lookout->question),
	                    span_of(question ? question : ""));
	strv_finish(&lines);
}

static void follow_prompt(struct lookout *lookout)
{
	bool at_prompt = waiting_at_prompt(lookout->terminal);
	uint64_t ran_ms = now(lookout) - lookout->left_prompt_at_ms;
	bool unattended = now(lookout) - lookout->typed_at_ms >= LONG_COMMAND_MS;
	if (at_prompt && lookout->left_prompt_at_ms && ran_ms >= LONG_COMMAND_MS && unattended)
		snprintf(lookout->alert, sizeof(lookout->alert), "a command finished after %s",
		         format_duration(ran_ms).text);
	if (at_prompt) {
		lookout->left_prompt_at_ms = 0;
		loop_timer_stop(lookout->quiet_timer);
	} else if (lookout->at_prompt) {
		lookout->left_prompt_at_ms = now(lookout);
	}
	lookout->at_prompt = at_prompt;
}

/* A screen that scrolls is at work, so a flood costs no reading of cells. */
static void examine(void *context)
{
	struct lookout *lookout = context;
	int64_t screen_line = terminal_screen_line(lookout->terminal);
	bool scrolled = screen_line != lookout->screen_line;
	struct fingerprint fingerprint =
		scrolled ? (struct fingerprint){0} : fingerprint_of(lookout->terminal);
	if (lookout->fresh_output && (scrolled || fingerprint.text != lookout->fingerprint.text))
		note_work(lookout, scrolled || fingerprint.words != lookout->fingerprint.words);
	lookout->fresh_output = false;
	lookout->screen_line = screen_line;
	lookout->fingerprint = fingerprint;

	if (scrolled)
		loop_timer_start(lookout->examine_timer, EXAMINE_AFTER_MS);
	/* A dialog may scroll too, by clearing the screen for each repaint. */
	bool may_ask =
		!scrolled || lookout->question[0] || !terminal_cursor(lookout->terminal).visible;
	if (may_ask && !terminal_modes(lookout->terminal)->synchronized)
		look_for_question(lookout);
	follow_prompt(lookout);
	judge(lookout);
}

struct lookout *lookout_create(struct client *client, struct scope *scope,
                               const struct terminal *terminal, lookout_listener *listener,
                               void *context)
{
	struct lookout *lookout = scope_alloc(scope, sizeof(*lookout));
	*lookout = (struct lookout){client, terminal, listener, context};
	lookout->examine_timer = loop_timer_create(scope, examine, lookout);
	lookout->quiet_timer = loop_timer_create(scope, judge, lookout);
	lookout->judge_timer = loop_timer_create(scope, judge, lookout);
	return lookout;
}

const struct attention *lookout_attention(const struct lookout *lookout)
{
	return &lookout->attention;
}

void lookout_inherit(struct lookout *lookout, const struct attention *known)
{
	if (known->state == ATTENTION_UNKNOWN || known->state == ATTENTION_EXITED)
		return;
	if (known->state == ATTENTION_WORKING)
		note_work(lookout, true);
	else if (known->state == ATTENTION_QUIET)
		lookout->changed_at_ms = known->since_ms;
	else
		memcpy(known->asks ? lookout->question : lookout->alert, known->reason,
		       sizeof(known->reason));
	lookout->attention = verdict(lookout);
	lookout->attention.since_ms = known->since_ms;
}

void lookout_note_output(struct lookout *lookout, bool replayed)
{
	lookout->fresh_output |= !replayed;
	lookout->heard_live |= !replayed;
	if (!loop_timer_running(lookout->examine_timer))
		loop_timer_start(lookout->examine_timer, EXAMINE_AFTER_MS);
}

void lookout_note_bell(struct lookout *lookout)
{
	bool own =
		lookout->typed_at_ms && now(lookout) - lookout->typed_at_ms < WAITING_OWN_BELL_MS;
	if (!own && !lookout->alert[0])
		lookout_note_notification(lookout, "", "");
}

void lookout_note_notification(struct lookout *lookout, const char *title, const char *body)
{
	job_alert_compose(lookout->alert, title, body);
	loop_timer_start(lookout->judge_timer, 0);
}

void lookout_note_typing(struct lookout *lookout)
{
	lookout->typed_at_ms = now(lookout);
	lookout_note_seen(lookout);
}

void lookout_note_seen(struct lookout *lookout)
{
	if (lookout->alert[0])
		loop_timer_start(lookout->judge_timer, 0);
	lookout->alert[0] = '\0';
}

void lookout_note_end(struct lookout *lookout, bool exited)
{
	lookout->ended = true;
	lookout->exited = exited;
	loop_timer_stop(lookout->quiet_timer);
	loop_timer_start(lookout->judge_timer, 0);
}
