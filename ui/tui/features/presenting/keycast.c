#include "tui/features/presenting/keycast.h"

#include <ctype.h>
#include <sodium.h>
#include <sys/param.h>

#include "base/width.h"
#include "client/attachment/attachment.h"
#include "loop/loop.h"
#include "tui/core/app.h"

enum {
	HELD_LIMIT = 64,
	ECHO_MS = 1000,
	FADE_MS = 3000,
	SHOWN_COLS = 28,
};

/* A key whose effect has yet to be seen. */
struct held_key {
	struct key key;
	struct position cursor; /* when it was typed, and what was under the cursor */
	uint32_t glyph;
	uint64_t typed_ms;
};

struct keycast {
	struct app *app;
	struct scope *scope;
	struct loop_timer *fade;
	struct buffer text;
	bool after_character;

	struct job_ref job; /* that the held keys went to */
	struct held_key held[HELD_LIMIT];
	size_t held_count;
	struct position after_echo;
	bool in_doubt; /* a character was never seen, so the rest of its line is secret too */
};

static void on_faded(void *context)
{
	struct keycast *keycast = context;
	buffer_truncate(&keycast->text, 0);
	app_redraw(keycast->app);
}

static void release(void *context)
{
	struct keycast *keycast = context;
	buffer_finish(&keycast->text);
	sodium_memzero(keycast->held, sizeof(keycast->held));
}

struct keycast *keycast_create(struct app *app)
{
	struct scope *scope = scope_create(app_scope(app));
	struct keycast *keycast = scope_alloc(scope, sizeof(*keycast));
	*keycast = (struct keycast){app, scope, loop_timer_create(scope, on_faded, keycast)};
	scope_on_destroy(scope, release, keycast);
	return keycast;
}

void keycast_destroy(struct keycast *keycast)
{
	if (keycast)
		scope_destroy(keycast->scope);
}

static void show(struct keycast *keycast, struct key key, bool as_character)
{
	struct buffer *text = &keycast->text;
	if (text->length > 0 && !(as_character && keycast->after_character))
		buffer_append_byte(text, ' ');
	buffer_append_text(text, as_character && key.code == ' ' ? " " : key_label(key).text);
	keycast->after_character = as_character;
	buffer_consume(text, text->length - text_tail(buffer_span(text), SHOWN_COLS).length);
	loop_timer_start(keycast->fade, FADE_MS);
}

void keycast_command(struct keycast *keycast, struct key key)
{
	show(keycast, key, false);
	app_redraw(keycast->app);
}

static struct position cursor_of(const struct terminal *terminal)
{
	struct terminal_cursor cursor = terminal_cursor(terminal);
	return (struct position){terminal_screen_line(terminal) + cursor.row, cursor.col};
}

static uint32_t glyph_at(const struct terminal *terminal, struct position position)
{
	return line_cell(terminal_line(terminal, position.line), position.col).glyph;
}

/* Some programs do echo what they ask for, so the usual wording is reason enough to hide it. */
static bool asks_for_secret(const struct terminal *terminal)
{
	static const char *const words[] = {"password", "passphrase", "passcode", "secret",
	                                    "token",    "pin:",       "key:"};
	const struct line *line = terminal_line(terminal, cursor_of(terminal).line);
	char text[TERMINAL_MAX_SIZE + 1] = "";
	for (int col = 0; col < MIN(line->length, TERMINAL_MAX_SIZE); col++) {
		uint32_t glyph = line->cells[col].glyph;
		text[col] = (char)(glyph > ' ' && glyph < KEYCODE_BACKSPACE ? tolower((int)glyph)
		                                                            : ' ');
	}
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strstr(text, words[i]))
			return true;
	}
	return false;
}

/* Earlier keys may have been echoed since this one was typed. */
static bool take_echo(struct keycast *keycast, const struct terminal *terminal,
                      const struct held_key *held)
{
	struct position place = held->cursor;
	if (keycast->after_echo.line == place.line && keycast->after_echo.col > place.col &&
	    glyph_at(terminal, place) != held->glyph)
		place = keycast->after_echo;
	struct position cursor = cursor_of(terminal);
	uint32_t character = key_character(held->key);
	uint32_t glyph = glyph_at(terminal, place);
	if ((glyph ? glyph : ' ') != character ||
	    (cursor.line == place.line && cursor.col <= place.col) ||
	    (character == ' ' && keycast->in_doubt))
		return false;
	keycast->after_echo = (struct position){place.line, place.col + codepoint_width(character)};
	return true;
}

/* A password field's cursor stays, or steps right over a mask that it has just drawn. */
static bool moved_the_cursor(const struct terminal *terminal, const struct held_key *held)
{
	struct position cursor = cursor_of(terminal);
	if (!terminal_modes(terminal)->alternate_screen ||
	    glyph_at(terminal, held->cursor) != held->glyph)
		return false;
	if (cursor.line != held->cursor.line || cursor.col < held->cursor.col)
		return true;
	return cursor.col > held->cursor.col && isalnum((int)MIN(held->glyph, KEYCODE_BACKSPACE));
}

/* Shows or drops the oldest held key. False if it is too early to tell. */
static bool judge_oldest(struct keycast *keycast, const struct terminal *terminal)
{
	const struct held_key *held = &keycast->held[0];
	if (!key_character(held->key)) {
		if (!keycast->in_doubt)
			show(keycast, held->key, false);
		keycast->in_doubt &= held->key.code != KEYCODE_ENTER;
		return true;
	}
	bool overdue = app_now(keycast->app) - held->typed_ms > ECHO_MS;
	bool seen = !overdue && (take_echo(keycast, terminal, held) ||
	                         (keycast->held_count == 1 && moved_the_cursor(terminal, held)));
	if (seen)
		show(keycast, held->key, true);
	else if (!overdue && glyph_at(terminal, held->cursor) == held->glyph &&
	         cursor_of(terminal).line == held->cursor.line)
		return false;
	keycast->in_doubt = !seen;
	return true;
}

static void judge(struct keycast *keycast, const struct view *view)
{
	if (!view->attachment || !job_ref_equals(&view->subject, &keycast->job) ||
	    asks_for_secret(attachment_terminal(view->attachment)))
		keycast->held_count = 0;
	while (keycast->held_count > 0 &&
	       judge_oldest(keycast, attachment_terminal(view->attachment)))
		memmove(keycast->held, keycast->held + 1,
		        --keycast->held_count * sizeof(keycast->held[0]));
}

void keycast_typed(struct keycast *keycast, const struct view *view, struct key key)
{
	judge(keycast, view);
	keycast->job = view->subject;
	if (!view->attachment || keycast->held_count == HELD_LIMIT)
		return;
	const struct terminal *terminal = attachment_terminal(view->attachment);
	if (asks_for_secret(terminal))
		return;
	struct position cursor = cursor_of(terminal);
	keycast->held[keycast->held_count++] = (struct held_key){
		key_normalize(key), cursor, glyph_at(terminal, cursor), app_now(keycast->app)};
	app_redraw(keycast->app);
}

const char *keycast_text(struct keycast *keycast)
{
	judge(keycast, app_subject_view(keycast->app));
	return buffer_text(&keycast->text);
}
