/*
 * Keys are matched with the cursor's moves strictly in order. Whatever cannot be explained that way
 * ends the trust in the line and forgets the keys, so that no key is ever shown on the strength of
 * another line's echo.
 */
#include "client/attachment/echo.h"

#include <sodium.h>
#include <string.h>
#include <sys/param.h>

#include "base/width.h"
#include "term/extract.h"

enum {
	KEY_ERASE = 0,
	/* Enter, arrows, pastes and all else whose effect we cannot foresee. */
	KEY_BARRIER = 1,
	LONGEST_TYPED = 16,
	DELETE = 0x7f,
};

static struct position cursor_of(const struct terminal *terminal)
{
	struct terminal_cursor cursor = terminal_cursor(terminal);
	return (struct position){terminal_screen_line(terminal) + cursor.row, cursor.col};
}

static uint64_t hash_left_of(const struct terminal *terminal, struct position cursor)
{
	const struct line *line = terminal_line(terminal, cursor.line);
	uint64_t hash = 0;
	for (int col = 0; col < cursor.col; col++)
		hash = hash * 31 + MAX((uint32_t)line_cell(line, col).glyph, ' ');
	return hash;
}

/* Another prompt may have taken the old one's place, and be just as long. */
static bool is_undisturbed(const struct echo *echo, const struct terminal *terminal)
{
	return position_compare(cursor_of(terminal), echo->cursor) == 0 &&
	       hash_left_of(terminal, echo->cursor) == echo->left_of_cursor;
}

static void follow_cursor(struct echo *echo, const struct terminal *terminal)
{
	echo->cursor = cursor_of(terminal);
	echo->left_of_cursor = hash_left_of(terminal, echo->cursor);
}

static void drop_keys(struct echo *echo, size_t count)
{
	echo->count -= count;
	memmove(echo->keys, echo->keys + count, echo->count * sizeof(*echo->keys));
	sodium_memzero(echo->keys + echo->count, count * sizeof(*echo->keys));
}

static void lose_track(struct echo *echo, struct echo_moment moment)
{
	if (echo->count > 0)
		echo->deaf_until_ms = echo->keys[echo->count - 1].at_ms + moment.patience_ms;
	drop_keys(echo, echo->count);
	echo->trusted = false;
}

static bool is_overdue(const struct echo *echo, struct echo_moment moment)
{
	return echo->count > 0 && moment.now_ms - echo->keys[0].at_ms >= moment.patience_ms;
}

static void add_key(struct echo *echo, struct echo_moment moment, uint32_t glyph)
{
	if (echo->count == ECHO_MAX_KEYS)
		lose_track(echo, moment);
	if (moment.now_ms < echo->deaf_until_ms)
		echo->deaf_until_ms = moment.now_ms + moment.patience_ms;
	else
		echo->keys[echo->count++] = (struct echo_key){glyph, moment.now_ms};
}

void echo_type(struct echo *echo, struct echo_moment moment, struct span bytes)
{
	if (echo->count == 0 && !is_undisturbed(echo, moment.terminal)) {
		follow_cursor(echo, moment.terminal);
		echo->trusted = false;
	}
	if (bytes.length > 0 &&
	    (memchr(bytes.data, '\r', bytes.length) || memchr(bytes.data, '\n', bytes.length))) {
		echo->entered = true;
		echo->entered_at = cursor_of(moment.terminal);
	}
	if (bytes.length > LONGEST_TYPED || span_starts_with(bytes, "\033")) {
		add_key(echo, moment, KEY_BARRIER);
		return;
	}
	while (bytes.length > 0) {
		uint32_t glyph;
		bytes = span_after(bytes, utf8_decode(bytes, &glyph));
		if (glyph == DELETE || glyph == '\b')
			glyph = KEY_ERASE;
		else if (codepoint_is_control(glyph) || codepoint_width(glyph) != 1)
			glyph = KEY_BARRIER;
		add_key(echo, moment, glyph);
	}
}

void echo_skip(struct echo *echo, struct echo_moment moment)
{
	lose_track(echo, moment);
	echo->deaf_until_ms = moment.now_ms + moment.patience_ms;
}

/* Plays the first `count` keys, as far as they can be foreseen. Returns how many that is. */
static size_t play(const struct echo *echo, size_t count, int cols, struct prediction *prediction)
{
	uint32_t cells[2 * ECHO_MAX_KEYS];
	int origin = echo->cursor.col - ECHO_MAX_KEYS;
	int floor = echo->trusted ? echo->floor : echo->cursor.col;
	int col = echo->cursor.col;
	int low = col;
	int high = col;
	size_t played = 0;
	for (; played < count; played++) {
		uint32_t glyph = echo->keys[played].glyph;
		if (glyph == KEY_BARRIER || (glyph == KEY_ERASE ? col <= floor : col >= cols - 1))
			break;
		if (glyph == KEY_ERASE)
			cells[--col - origin] = 0;
		else
			cells[col++ - origin] = glyph;
		low = MIN(low, col);
		high = MAX(high, col);
	}
	prediction->col = low;
	prediction->count = high - low;
	prediction->cursor_col = col;
	memcpy(prediction->glyphs, cells + (low - origin), (size_t)(high - low) * sizeof(*cells));
	return played;
}

/* What lies right of the cursor is left out: shells put their suggestions there. */
static bool came_true(const struct prediction *prediction, const struct line *line, int cursor_col)
{
	bool same = prediction->cursor_col == cursor_col;
	for (int col = prediction->col; same && col < cursor_col; col++) {
		uint32_t glyph = line_cell(line, col).glyph;
		same = (glyph ? glyph : ' ') == prediction->glyphs[col - prediction->col];
	}
	return same;
}

/* How many keys the screen now shows the echo of; 0 if none. */
static size_t count_echoed(const struct echo *echo, const struct terminal *terminal)
{
	struct position cursor = cursor_of(terminal);
	struct prediction prediction;
	for (size_t count = 1; cursor.line == echo->cursor.line && count <= echo->count; count++) {
		if (play(echo, count, terminal_cols(terminal), &prediction) < count)
			break;
		if (came_true(&prediction, terminal_line(terminal, cursor.line), cursor.col))
			return count;
	}
	return 0;
}

/* A program may print such a prompt a moment before it turns the echo off. */
static bool asks_for_secret(const struct terminal *terminal, struct position cursor)
{
	static const char *const words[] = {"pass", "secret", "token", "key", "pin"};
	struct buffer text = {0};
	extract_text(terminal, (struct range){{cursor.line, 0}, cursor}, 0, &text);
	bool asks = false;
	for (size_t i = 0; i < COUNT_OF(words); i++)
		asks |= strcasestr(buffer_text(&text), words[i]) &&
		        text.data[text.length - 1] == ':';
	buffer_finish(&text);
	return asks;
}

/*
 * A star proves nothing, since some password prompts show one for each key. Nor does an echo on a
 * line that was already entered: it is that line's, however late.
 */
static bool proves_echo(const struct echo *echo, struct echo_moment moment, size_t count)
{
	uint32_t glyph = echo->keys[count - 1].glyph;
	return glyph > ' ' && glyph != '*' && !echo->entered && !is_overdue(echo, moment) &&
	       !asks_for_secret(moment.terminal, echo->cursor);
}

void echo_observe(struct echo *echo, struct echo_moment moment)
{
	if (echo->entered) {
		struct position cursor = cursor_of(moment.terminal);
		echo->entered =
			cursor.line == echo->entered_at.line && cursor.col >= echo->entered_at.col;
	}
	if (echo->count == 0 || is_undisturbed(echo, moment.terminal))
		return;

	size_t barriers = 0;
	while (barriers < echo->count && echo->keys[barriers].glyph == KEY_BARRIER)
		barriers++;
	drop_keys(echo, barriers);
	echo->trusted &= barriers == 0;

	size_t echoed = count_echoed(echo, moment.terminal);
	if (echoed > 0 && !echo->trusted && proves_echo(echo, moment, echoed)) {
		echo->trusted = true;
		echo->floor = echo->cursor.col;
	}
	if (echoed == 0 && barriers == 0)
		lose_track(echo, moment);
	drop_keys(echo, echoed);
	follow_cursor(echo, moment.terminal);
}

uint64_t echo_predict(const struct echo *echo, struct echo_moment moment,
                      struct prediction *prediction)
{
	if (!echo->trusted)
		return 0;
	struct terminal_cursor cursor = terminal_cursor(moment.terminal);
	if (!cursor.visible || is_overdue(echo, moment) ||
	    play(echo, echo->count, terminal_cols(moment.terminal), prediction) == 0)
		return 0;
	prediction->row = cursor.row;
	return echo->keys[0].at_ms + moment.patience_ms - moment.now_ms;
}
