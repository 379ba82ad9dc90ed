/*
 * Local echo: shows what is typed before a slow link has echoed it. It only ever reads the
 * terminal, so a prediction cannot enter history or a recording. It shows nothing until the current
 * line has been seen to echo, which keeps passwords off the screen. No I/O, and no clock of its
 * own.
 */
#pragma once

#include "term/terminal.h"

enum {
	ECHO_MAX_KEYS = 128
};

/* Cells to draw over one row of the screen, and where the cursor then is. */
struct prediction {
	int row, col;
	int count;
	uint32_t glyphs[2 * ECHO_MAX_KEYS]; /* each one cell wide; 0 for a cell that was erased */
	int cursor_col;
};

struct echo_key {
	uint32_t glyph; /* or one of echo.c's two other kinds of key */
	uint64_t at_ms;
};

/* Zero-filled is ready. */
struct echo {
	struct echo_key keys[ECHO_MAX_KEYS]; /* typed and not yet echoed, oldest first */
	size_t count;
	struct position cursor;  /* where the first of them should land */
	uint64_t left_of_cursor; /* a hash of the text there */
	bool trusted;            /* this line echoes */
	int floor;               /* where its echo began: the prompt cannot be erased */
	bool entered;            /* Enter was typed at `entered_at`, and has had no effect yet */
	struct position entered_at;
	uint64_t deaf_until_ms; /* keys that we lost track of may still be echoed until then */
};

/* `patience_ms` is how long an echo may take. */
struct echo_moment {
	const struct terminal *terminal;
	uint64_t now_ms;
	uint64_t patience_ms;
};

void echo_type(struct echo *echo, struct echo_moment moment, struct span bytes);
/* For keys that were sent without echo_type. */
void echo_skip(struct echo *echo, struct echo_moment moment);
/* After each change to the terminal. */
void echo_observe(struct echo *echo, struct echo_moment moment);
/* Returns how long the prediction holds if nothing more happens; 0 if there is none. */
uint64_t echo_predict(const struct echo *echo, struct echo_moment moment,
                      struct prediction *prediction);
