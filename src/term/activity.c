#include "term/activity.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

#include "base/units.h"
#include "term/dialog.h"
#include "term/prompt_signs.h"

enum {
	/* Longer than the second between the ticks of the slowest spinners. */
	REST_AFTER_MS = 1200,
	TURN_ENDS_AFTER_MS = 2000,
	/* With hardly any work to be seen, the program may only be slow to begin. */
	SHORT_TURN_ENDS_AFTER_MS = 8000,
	/* The least work that is a turn: after Enter, and with no message at all. */
	ANSWER_MIN_MS = 1000,
	TURN_MIN_MS = 3000,
	LONG_COMMAND_MS = 10000,
	/* A bell or an exit this soon after a key is the answer to that key. */
	OWN_DOING_MS = 1000,
	/* A bell waits at most this long for the screen to show what it is about. */
	ALERT_HELD_MS = 1600,
	/* The same alert again within this time is still the first one. */
	REPEATED_ALERT_MS = 30000,
	/* A spinner may also cycle through this many phrases. */
	WORDINGS_REMEMBERED = 16,
};

static const char finished_turn[] = "finished its turn";

/* FNV-1a hashes. Styles are left out, so that a blinking cursor is no sign of work. */
struct fingerprint {
	uint64_t text;
	uint64_t words; /* which a spinner, a clock or a counter leaves as it is */
};

struct activity {
	const struct terminal *terminal;
	struct job_activity signs; /* without the ages */
	uint64_t last_id;

	/* The screen, as of the last examination. */
	int64_t screen_line;
	struct fingerprint fingerprint;
	uint64_t wordings[WORDINGS_REMEMBERED];
	size_t wording_count;
	uint64_t subject; /* a hash of what it asked at the last rest; or 0 */
	int size;         /* its columns and rows in one number */

	bool changed;                     /* see activity_take_change */
	bool has_output, has_live_output; /* since the last examination */
	bool typed_by_script;
	bool submitted; /* the last input had Enter in it, and the turn that follows is not over */
	bool said_busy; /* during this run of changes, or when the last one ended */
	bool at_prompt;
	bool holds_bell; /* which, unlike a notification, has no words of its own */
	char held_alert[JOB_ALERT_SIZE];

	/* When each last happened. */
	uint64_t output_ms, typed_ms, news_ms, rest_ms, alert_ms;
	uint64_t moved_ms;     /* the text changed */
	uint64_t disturbed_ms; /* words changed or a key came; 0 once it is at rest */
	uint64_t turn_ms;      /* the current run of changes began; 0 if there is none */
	uint64_t command_ms;   /* a shell's prompt was left; 0 unless a command is running */
	uint64_t held_ms;      /* `held_alert` came; 0 if none is held */
};

struct activity *activity_create(const struct terminal *terminal, uint64_t started_ms)
{
	struct activity *activity = xmalloc(sizeof(*activity));
	*activity = (struct activity){terminal,
	                              {.known = true, .complete = true},
	                              .moved_ms = started_ms,
	                              .news_ms = started_ms};
	return activity;
}

void activity_destroy(struct activity *activity)
{
	strv_finish(&activity->signs.asking);
	free(activity);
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

/* Leaves out pointers and spaces, which move as a menu is used or redrawn, and perhaps counters. */
static uint64_t mix_text(uint64_t hash, const char *text, bool with_digits)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < 0x80 && (is_letter(*at) || (with_digits && isdigit(*at))))
			hash = mix(hash, *at);
	}
	return hash;
}

static void set_flag(struct activity *activity, bool *flag, bool value)
{
	activity->changed |= *flag != value;
	*flag = value;
}

/* An alert that comes with a rest is the same event, and shares its id. */
static void set_alert(struct activity *activity, uint64_t now_ms, const char *text, uint64_t id)
{
	text_copy_printable(activity->signs.alert, JOB_ALERT_SIZE, span_of(text));
	activity->signs.alert_id = id ? id : ++activity->last_id;
	activity->alert_ms = now_ms;
	activity->held_ms = 0;
	activity->changed = true;
}

static void clear_alert(struct activity *activity)
{
	activity->changed |= activity->signs.alert[0] != '\0';
	activity->signs.alert[0] = '\0';
}

static void disturb(struct activity *activity, uint64_t now_ms)
{
	activity->changed |= activity->signs.asking.count > 0;
	activity->signs.question[0] = '\0';
	strv_finish(&activity->signs.asking);
	activity->disturbed_ms = now_ms;
}

/* Reads what the screen asks into the signs, and returns a hash that survives a repaint. */
static uint64_t read_subject(struct activity *activity)
{
	struct job_activity *signs = &activity->signs;
	strv_finish(&signs->asking);
	signs->unlikely = prompt_question_lines(activity->terminal, &signs->asking);
	signs->question[0] = '\0';
	if (signs->asking.count > 0 && dialog_find(activity->terminal, signs->question))
		return mix_text(EMPTY_HASH, signs->question, true);
	/* The same words on a later line are another question. */
	struct terminal_cursor cursor = terminal_cursor(activity->terminal);
	uint64_t hash = mix(EMPTY_HASH,
	                    cursor.visible ? (uint64_t)(activity->screen_line + cursor.row) : 0);
	for (size_t i = 0; i < signs->asking.count; i++)
		hash = mix_text(hash, signs->asking.items[i], false);
	return hash;
}

static void come_to_rest(struct activity *activity)
{
	uint64_t subject = activity->terminal ? read_subject(activity) : 0;
	if (subject != activity->subject) {
		activity->signs.rest_id = ++activity->last_id;
		activity->rest_ms = activity->disturbed_ms;
	}
	activity->subject = subject;
	activity->disturbed_ms = 0;
	activity->changed |= activity->signs.asking.count > 0;
}

/* Returns whether the screen has not shown these words lately. */
static bool remember_wording(struct activity *activity, uint64_t words)
{
	for (size_t i = 0; i < WORDINGS_REMEMBERED; i++) {
		if (activity->wordings[i] == words)
			return false;
	}
	activity->wordings[activity->wording_count++ % WORDINGS_REMEMBERED] = words;
	return true;
}

static void note_movement(struct activity *activity, bool is_news)
{
	uint64_t at_ms = activity->output_ms;
	if (is_news || !activity->turn_ms)
		activity->news_ms = at_ms;
	if (!activity->turn_ms)
		activity->turn_ms = at_ms;
	activity->moved_ms = at_ms;
	if (at_ms - activity->turn_ms >= ANSWER_MIN_MS &&
	    span_starts_with(span_of(activity->signs.alert), finished_turn))
		clear_alert(activity);
}

static void read_screen(struct activity *activity)
{
	const struct terminal *terminal = activity->terminal;
	struct fingerprint before = activity->fingerprint, now = fingerprint_of(terminal);
	bool scrolled = terminal_screen_line(terminal) != activity->screen_line;
	activity->screen_line = terminal_screen_line(terminal);
	activity->fingerprint = now;
	/* A dialog hides the cursor, and may scroll by clearing the screen for each repaint. */
	bool has_new_lines = scrolled && terminal_cursor(terminal).visible;
	if (activity->has_live_output && (scrolled || now.text != before.text))
		note_movement(activity, remember_wording(activity, now.words) || has_new_lines);

	int size = terminal_cols(terminal) * (TERMINAL_MAX_SIZE + 1) + terminal_rows(terminal);
	/* A resize renumbers the lines, and asks nothing new. */
	if (size != activity->size && activity->subject && !activity->disturbed_ms &&
	    !activity->signs.question[0] && now.words == before.words)
		activity->subject = read_subject(activity);
	activity->size = size;
	if (!activity->disturbed_ms && read_subject(activity) == activity->subject)
		return;
	if (!activity->disturbed_ms || has_new_lines || now.words != before.words) {
		activity->changed |= !activity->disturbed_ms;
		disturb(activity, activity->output_ms);
		activity->subject = 0;
	}
}

/* A shell that marks no prompt still switches bracketed paste off while a command runs. */
static void follow_shell(struct activity *activity, uint64_t now_ms)
{
	const struct terminal *terminal = activity->terminal;
	set_flag(activity, &activity->signs.at_prompt, prompt_is_at_cursor(terminal));
	bool at_prompt = activity->signs.at_prompt || (terminal_modes(terminal)->bracketed_paste &&
	                                               !prompt_is_application(terminal));
	uint64_t began_ms = MAX(activity->command_ms, activity->typed_ms);
	if (at_prompt && activity->command_ms && now_ms - began_ms >= LONG_COMMAND_MS) {
		char text[JOB_ALERT_SIZE];
		snprintf(text, sizeof(text), "a command finished after %s",
		         format_duration(now_ms - activity->command_ms).text);
		set_alert(activity, now_ms, text, 0);
		activity->turn_ms = 0;
	}
	if (at_prompt)
		activity->command_ms = 0;
	else if (activity->at_prompt)
		activity->command_ms = now_ms;
	activity->at_prompt = at_prompt;
}

static bool was_a_turn(const struct activity *activity)
{
	uint64_t began_ms = activity->submitted ? activity->typed_ms : activity->turn_ms;
	uint64_t worked_ms = activity->moved_ms - MIN(began_ms, activity->moved_ms);
	if (activity->said_busy || worked_ms >= (activity->submitted ? ANSWER_MIN_MS : TURN_MIN_MS))
		return true;
	/* A script cannot see that the answer came at once. */
	return activity->submitted && activity->typed_by_script &&
	       terminal_modes(activity->terminal)->focus_events;
}

/* The screen has stopped changing. A program may think in silence, and so still be in its turn. */
static void end_turn(struct activity *activity, uint64_t now_ms)
{
	enum prompt_readiness readiness = activity->terminal && !activity->signs.question[0]
	                                          ? prompt_read_readiness(activity->terminal)
	                                          : PROMPT_UNKNOWN;
	bool has_words = activity->held_ms && !activity->holds_bell;
	bool was_announced = activity->signs.alert[0] && activity->alert_ms >= activity->moved_ms;
	if (readiness == PROMPT_READY && !was_announced && was_a_turn(activity)) {
		char text[JOB_ALERT_SIZE];
		job_alert_compose(text, finished_turn, has_words ? activity->held_alert : "");
		set_alert(activity, now_ms, text, 0);
	}
	activity->submitted &= readiness != PROMPT_READY;
	activity->said_busy = readiness == PROMPT_BUSY;
	activity->turn_ms = 0;
}

/* A program that rings has said that it is done, so its turn need not be seen to stay over. */
static void release_alert(struct activity *activity, uint64_t now_ms, bool just_rested)
{
	struct job_activity *signs = &activity->signs;
	if (just_rested && activity->turn_ms && !activity->signs.moving)
		end_turn(activity, now_ms);
	bool repeats = signs->alert[0] && now_ms - activity->alert_ms < REPEATED_ALERT_MS &&
	               (activity->holds_bell || text_equals(signs->alert, activity->held_alert));
	bool is_told = repeats || signs->question[0] ||
	               span_starts_with(span_of(signs->alert), finished_turn);
	bool shares_rest =
		just_rested && signs->rest_id > signs->alert_id && signs->asking.count > 0;
	if (activity->held_ms && !is_told)
		set_alert(activity, now_ms, activity->held_alert, shares_rest ? signs->rest_id : 0);
	if (!activity->holds_bell) {
		signs->notified_id = activity->last_id;
		activity->changed = true;
	}
	activity->held_ms = 0;
}

void activity_examine(struct activity *activity, uint64_t now_ms)
{
	if (activity->has_output && activity->terminal) {
		/* The rest of a frame is on its way. */
		if (terminal_modes(activity->terminal)->synchronized &&
		    now_ms - activity->output_ms < ACTIVITY_TICK_MS)
			return;
		read_screen(activity);
		follow_shell(activity, now_ms);
		if (!activity->said_busy && activity->turn_ms &&
		    prompt_is_application(activity->terminal))
			activity->said_busy =
				prompt_read_readiness(activity->terminal) == PROMPT_BUSY;
	} else if (activity->has_live_output) {
		note_movement(activity, true);
	}
	activity->has_output = activity->has_live_output = false;
	set_flag(activity, &activity->signs.moving,
	         activity->turn_ms && now_ms - activity->moved_ms < REST_AFTER_MS);

	bool rests = activity->disturbed_ms && now_ms - activity->disturbed_ms >= REST_AFTER_MS;
	if (rests)
		come_to_rest(activity);
	if (activity->held_ms &&
	    (!activity->disturbed_ms || now_ms - activity->held_ms >= ALERT_HELD_MS))
		release_alert(activity, now_ms, rests);
	bool is_short = activity->submitted && !activity->said_busy &&
	                activity->moved_ms - activity->turn_ms < TURN_MIN_MS &&
	                activity->terminal && prompt_is_application(activity->terminal);
	if (activity->turn_ms && now_ms - activity->moved_ms >=
	                                 (is_short ? SHORT_TURN_ENDS_AFTER_MS : TURN_ENDS_AFTER_MS))
		end_turn(activity, now_ms);
}

bool activity_is_unsettled(const struct activity *activity)
{
	return activity->has_output || activity->disturbed_ms || activity->turn_ms ||
	       activity->held_ms || activity->signs.moving;
}

void activity_note_output(struct activity *activity, uint64_t now_ms, bool replayed)
{
	/* The same question after an answer is a new one. */
	if (activity->submitted && activity->output_ms <= activity->typed_ms &&
	    activity->disturbed_ms)
		activity->subject = 0;
	activity->output_ms = now_ms;
	activity->has_output = true;
	activity->has_live_output |= !replayed;
}

static bool has_enter(struct span bytes)
{
	return memchr(bytes.data, '\r', bytes.length) || memchr(bytes.data, '\n', bytes.length) ||
	       span_starts_with(bytes, "\033[13u");
}

void activity_note_input(struct activity *activity, uint64_t now_ms, struct span bytes,
                         bool by_script)
{
	/* Reports of the focus and the mouse, and replies to queries. Keys end otherwise. */
	bool is_sequence = bytes.length > 2 && bytes.data[0] == '\033' && !has_enter(bytes);
	char last = is_sequence ? bytes.data[bytes.length - 1] : '~';
	if (!last || !strchr("ABCDMmu~", last))
		return;
	activity->typed_ms = activity->news_ms = now_ms;
	activity->typed_by_script = by_script;
	activity->turn_ms = activity->held_ms = 0;
	activity->submitted = has_enter(bytes);
	/* Enter at a shell is likely to change what runs there. */
	activity->changed |= activity->submitted;
	clear_alert(activity);
	/* Arrows and the mouse move about in a dialog, and leave it open. */
	if (last == 'u' || last == '~')
		disturb(activity, now_ms);
}

void activity_note_alert(struct activity *activity, uint64_t now_ms, const char *title,
                         const char *body)
{
	bool is_bell = !*title && !*body;
	bool is_own = activity->typed_ms && now_ms - activity->typed_ms < OWN_DOING_MS;
	if (is_bell && (is_own || activity->held_ms))
		return;
	job_alert_compose(activity->held_alert, title, body);
	activity->holds_bell = is_bell;
	if (!activity->held_ms)
		activity->held_ms = now_ms;
}

bool activity_describe_failure(struct exit_status exit, char text[JOB_ALERT_SIZE])
{
	if (exit.timed_out)
		snprintf(text, JOB_ALERT_SIZE, "timed out");
	else if (exit.code <= 0 || exit.signal == SIGINT || exit.signal == SIGTERM ||
	         exit.signal == SIGHUP)
		return false;
	else if (exit.signal && signal_name(exit.signal))
		snprintf(text, JOB_ALERT_SIZE, "was killed by SIG%s", signal_name(exit.signal));
	else
		snprintf(text, JOB_ALERT_SIZE, "failed with status %d", exit.code);
	return true;
}

void activity_note_exit(struct activity *activity, uint64_t now_ms, struct exit_status exit)
{
	bool follows_key = activity->typed_ms && !activity->typed_by_script &&
	                   now_ms - activity->typed_ms < OWN_DOING_MS;
	char text[JOB_ALERT_SIZE];
	clear_alert(activity);
	disturb(activity, 0);
	if ((exit.timed_out || !follows_key) && activity_describe_failure(exit, text))
		set_alert(activity, now_ms, text, 0);
}

bool activity_take_change(struct activity *activity)
{
	bool changed = activity->changed;
	activity->changed = false;
	return changed;
}

struct job_activity activity_report(const struct activity *activity, uint64_t now_ms)
{
	struct job_activity report = activity->signs;
	report.asking = (struct strv){0};
	strv_extend(&report.asking, strv_items(&activity->signs.asking));
	/* Beside a spinner, only the line that the cursor is on is likely to be a question. */
	if (report.moving && report.asking.count > 0)
		report.unlikely = report.asking.count - terminal_cursor(activity->terminal).visible;
	report.quiet_ms = now_ms - activity->moved_ms;
	report.news_ms = now_ms - activity->news_ms;
	report.alert_ms = now_ms - activity->alert_ms;
	report.rest_ms = now_ms - activity->rest_ms;
	return report;
}
