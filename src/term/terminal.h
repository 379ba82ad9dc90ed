/*
 * A terminal emulator: bytes in; cells, history and modes out. It does no I/O and reads no clock.
 * No input can harm it or make it grow without bound, and nothing here fails.
 *
 * Lines have numbers that run through history and on through the screen. A line keeps its number
 * as it scrolls, so a view that remembers one holds still. Only a resize renumbers: see anchors.
 */
#pragma once

#include "proto/job.h"
#include "term/model/line.h"
#include "term/model/modes.h"

enum {
	TERMINAL_MAX_SIZE = 1000
};

struct terminal;

/*
 * Called from inside terminal_write(). Any may be NULL. They may read the terminal, but not change
 * or destroy it. Arguments are borrowed; strings are valid UTF-8 without control characters.
 */
struct terminal_callbacks {
	/* The whole answer to one query, for the program's input. */
	void (*reply)(void *context, struct span bytes);
	void (*bell)(void *context);
	/* OSC 52, decoded: any bytes. Requests to read the clipboard are never passed on. */
	void (*clipboard)(void *context, struct span bytes);
	/* OSC 9, 99 and 777. Either text may be empty. */
	void (*notify)(void *context, const char *title, const char *body);
	void (*title)(void *context, const char *title);
	/* A synchronized frame is about to begin: the screen is whole for the last time. */
	void (*synchronizing)(void *context);
};

/* Keeps up to `scrollback` lines of history. `callbacks` is copied, and may be NULL. */
struct terminal *terminal_create(int cols, int rows, int scrollback,
                                 const struct terminal_callbacks *callbacks, void *context);
/* A copy to read and resize, with the same line numbers and no callbacks. History is shared. */
struct terminal *terminal_clone(const struct terminal *terminal);
void terminal_destroy(struct terminal *terminal);

/* The program's output, cut anywhere. */
void terminal_write(struct terminal *terminal, struct span bytes);
/* Reflows history and the main screen. Sizes are clamped to 1 to TERMINAL_MAX_SIZE. */
void terminal_resize(struct terminal *terminal, int cols, int rows);
void terminal_set_scrollback(struct terminal *terminal, int scrollback);
void terminal_clear_history(struct terminal *terminal);
/* Without the fast path all text and movement goes through libvterm: slower, and no different. */
void terminal_set_fast_path(struct terminal *terminal, bool enabled);

/*
 * Marks a break in the output: forgets any half-read sequence, and puts `text` on a line of its
 * own, flagged LINE_NOTICE. Under a full-screen program the line goes on the main screen.
 */
void terminal_notice(struct terminal *terminal, const char *text);
/*
 * Moves what the main screen shows into history, and resets all else: ready for a snapshot, or for
 * a replay. After a gap: terminal_notice(), this, terminal_resize(), then write the snapshot.
 */
void terminal_restart(struct terminal *terminal);

/* What colour queries are answered with, as 0xRRGGBB. */
struct terminal_colors {
	uint32_t foreground;
	uint32_t background;
	uint32_t cursor;
	uint32_t palette[16];
};

/* Light grey on black, and xterm's palette: what a new terminal has. */
struct terminal_colors terminal_default_colors(void);
void terminal_set_colors(struct terminal *terminal, const struct terminal_colors *colors);

int terminal_cols(const struct terminal *terminal);
int terminal_rows(const struct terminal *terminal);

/* The bytes that its history takes before compression. */
size_t terminal_history_size(const struct terminal *terminal);

/* The oldest line that is still held, and the top row of the screen: history lies between. */
int64_t terminal_first_line(const struct terminal *terminal);
int64_t terminal_screen_line(const struct terminal *terminal);
/* Borrowed until the next call of this, or the next change. One that is not held is empty. */
const struct line *terminal_line(const struct terminal *terminal, int64_t number);
/* A line's flags, without the work of reading its cells. */
unsigned terminal_line_flags(const struct terminal *terminal, int64_t number);
/* Whether the line's text goes on in a next line that exists. */
bool terminal_line_wraps(const struct terminal *terminal, int64_t number);

/* Grows whenever anything that a view shows may have changed. */
uint64_t terminal_generation(const struct terminal *terminal);

/* Numbered as in DECSCUSR. */
enum cursor_shape {
	CURSOR_DEFAULT,
	CURSOR_BLINKING_BLOCK,
	CURSOR_BLOCK,
	CURSOR_BLINKING_UNDERLINE,
	CURSOR_UNDERLINE,
	CURSOR_BLINKING_BAR,
	CURSOR_BAR,
};

struct terminal_cursor {
	int row, col; /* on the screen, from 0 */
	bool visible;
	enum cursor_shape shape;
};

struct terminal_cursor terminal_cursor(const struct terminal *terminal);
/* Lives as long as the terminal, and stays current. */
const struct terminal_modes *terminal_modes(const struct terminal *terminal);
/* For when the end of a synchronized frame is overdue. */
void terminal_end_synchronized(struct terminal *terminal);

/* These three are borrowed until the next change. The title is printable, and "" if unset. */
const char *terminal_title(const struct terminal *terminal);
/* The absolute path from OSC 7, or NULL. Any bytes: not safe to print. */
const char *terminal_directory(const struct terminal *terminal);
/* The URI of a style's link, in printable ASCII; NULL for none, or one long forgotten. */
const char *terminal_link(const struct terminal *terminal, uint32_t link);

struct position {
	int64_t line;
	int col;
};

/* A place in the text that a resize does not move. */
struct anchor {
	int64_t offset; /* how many cells and line breaks come before it */
	int beyond;     /* how far it lies past the end of its line */
};

struct anchor terminal_anchor(const struct terminal *terminal, struct position position);
/* Where the anchor is now; the nearest line that is held, if its own is gone. */
struct position terminal_locate(const struct terminal *terminal, struct anchor anchor);
