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
#include "term/model/types.h"

struct picture_store;
struct terminal;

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

/* Light grey on black, and xterm's palette: what a new terminal has. */
struct terminal_colors terminal_default_colors(void);
void terminal_set_colors(struct terminal *terminal, const struct terminal_colors *colors);

/*
 * What the program has set, by enum color_slot, as the colours of a style: COLOR_DEFAULT where it
 * has set none. May be NULL if it has set none at all. Borrowed until the next change.
 */
const uint32_t *terminal_changed_colors(const struct terminal *terminal);

int terminal_cols(const struct terminal *terminal);
int terminal_rows(const struct terminal *terminal);

/* The bytes that its history takes before compression. */
size_t terminal_history_size(const struct terminal *terminal);

/* The oldest line that is still held, and the top row of the screen: history lies between. */
int64_t terminal_first_line(const struct terminal *terminal);
int64_t terminal_screen_line(const struct terminal *terminal);
/*
 * `number`, or terminal_first_line() if that is later. After a resize, the rows of old history are
 * counted only as far back as somebody looks, so this is quick where terminal_first_line() is not.
 */
int64_t terminal_clamp_line(const struct terminal *terminal, int64_t number);
/* Whether all rows have been counted. Until then each call of the second counts some more. */
bool terminal_rows_are_counted(const struct terminal *terminal);
void terminal_count_rows(struct terminal *terminal);
/* Borrowed until the next call of this, or the next change. One that is not held is empty. */
const struct line *terminal_line(const struct terminal *terminal, int64_t number);
/* The same, for one who reads it at every frame: a row of the screen then keeps its cells. */
const struct line *terminal_line_to_draw(const struct terminal *terminal, int64_t number);
/* A line's flags, without the work of reading its cells. */
unsigned terminal_line_flags(const struct terminal *terminal, int64_t number);
/* Whether the line's text goes on in a next line that exists. */
bool terminal_line_wraps(const struct terminal *terminal, int64_t number);

/* Grows whenever anything that a view shows may have changed. */
uint64_t terminal_generation(const struct terminal *terminal);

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

/* What the ids of its tiles stand for. Lives as long as the terminal. */
const struct picture_store *terminal_pictures(const struct terminal *terminal);
/* For a snapshot that was taken without its pictures. */
void terminal_add_pictures(struct terminal *terminal, const struct picture_store *pictures);
/* The id of the picture that placeholders with this name show, or 0. */
uint32_t terminal_named_picture(const struct terminal *terminal, uint32_t name);
/* As last given to terminal_set_colors(), or else the usual one. */
struct cell_size terminal_outer_cell_size(const struct terminal *terminal);

struct anchor terminal_anchor(const struct terminal *terminal, struct position position);
/* Where the anchor is now; the nearest line that is held, if its own is gone. */
struct position terminal_locate(const struct terminal *terminal, struct anchor anchor);
