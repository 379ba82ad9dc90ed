/* Everything that a terminal is. Private to src/term. */
#pragma once

#include "term/model/modes.h"
#include "term/model/types.h"
#include "term/parse/tokenizer.h"
#include "term/pictures/store.h"
#include "term/storage/grid.h"
#include "term/storage/history.h"
#include "term/storage/links.h"

enum {
	TAB_WIDTH = 8,
	KITTY_STACK_SIZE = 8,
	TITLE_STACK_SIZE = 8,
	MAX_SAVED_MODES = 32,
	MAX_IMAGE_NAMES = 256,
	/* Our own OSC, for what a snapshot can say in no other way. Other emulators skip it. */
	OSC_SNAPSHOT = 6973,
};

struct cursor {
	int row, col;
	/* It has written in the last column and stayed there: the next character wraps first. */
	bool at_edge;
};

/* `bottom` and `right` are one past the last row and column. */
struct margins {
	int top, bottom, left, right;
};

struct charsets {
	char designated[4]; /* G0 to G3: '0' for line drawing, 'A' for British, 0 for ASCII */
	int active;
};

/* DECSC. Zero-filled, it restores what a terminal starts with. */
struct saved_cursor {
	int row, col;
	struct style pen;
	struct charsets charsets;
	bool origin;
	bool at_edge; /* only leaving the alternate screen brings this back */
};

/* XTSAVE. */
struct saved_mode {
	uint16_t number; /* as in DECSET; 0 for a free place */
	bool on;
};

/* What the main and the alternate screen each have of their own. */
struct screen {
	struct screen_grid grid;
	struct saved_cursor saved;
	uint8_t kitty_stack[KITTY_STACK_SIZE]; /* the flags in force are at `kitty_depth` */
	int kitty_depth;
};

/* The modes that only the emulator needs. Zero-filled, they are as at the start. */
struct settings {
	bool origin;
	bool no_wrap;
	bool reverse_wrap;     /* moving left goes back into a line that wrapped */
	bool reverse_wrap_all; /* or into any line */
	bool cursor_blinks;
	bool insert;
	bool side_margins;
	bool cursor_hidden;
	enum cursor_shape cursor_shape;
};

/* Belongs to libvterm.c. */
struct libvterm {
	struct VTerm *vterm;
	struct VTermState *state;
	bool cursor_stale;       /* the cursor has moved without libvterm */
	bool custom_tabs;        /* they may not be every eight columns */
	bool deleting;           /* lines that leave the top are not for history */
	const struct cell *cell; /* what the next stand-in character stands for */
};

/* A notification that arrives in pieces (OSC 99). */
struct notification {
	struct buffer title, body;
};

/* Snapshots hold these numbers. */
enum upload_kind {
	UPLOAD_NONE,
	UPLOAD_KITTY,
	UPLOAD_ITERM2,
};

/* An image that arrives in parts. */
struct image_upload {
	enum upload_kind kind;
	struct buffer options; /* of the first part, as they came */
	struct buffer bytes;
	bool spoiled;
};

/* What a program calls an image in the kitty protocol. Snapshots write these in order. */
struct image_name {
	uint32_t name, number; /* the protocol's keys i and I */
	uint32_t image;
	uint32_t picture; /* what placeholders with this name show, or 0 */
};

struct terminal {
	int cols, rows;
	struct screen main, alternate; /* the alternate screen has no rows while it is not shown */
	struct screen *screen;
	struct cursor cursor;
	struct margins margins;
	struct style pen;
	struct charsets charsets;
	struct settings settings;
	struct terminal_modes modes;
	struct saved_mode saved_modes[MAX_SAVED_MODES];
	bool after_text; /* nothing has come since the last character, so its grapheme may go on */

	struct tokenizer tokenizer;
	struct libvterm libvterm;
	bool fast_path;

	/* Pointers, because reading a constant terminal fills their caches. */
	struct history *history;
	struct line *unpacked;

	struct links links;
	struct picture_store pictures;
	struct image_upload upload;
	struct buffer image_names; /* of struct image_name, oldest first */
	struct cell_size cell_size;
	char *title;
	char *title_stack[TITLE_STACK_SIZE];
	int title_depth;
	char *directory;
	struct notification notification;
	struct terminal_colors colors;
	uint32_t *changed_colors; /* see terminal_changed_colors */
	uint64_t generation;
	struct terminal_callbacks callbacks;
	void *context;
};

static inline size_t image_name_count(const struct terminal *terminal)
{
	return terminal->image_names.length / sizeof(struct image_name);
}

static inline struct image_name *image_name_at(const struct terminal *terminal, size_t index)
{
	return (struct image_name *)(void *)terminal->image_names.data + index;
}

static inline struct slot *screen_slot(const struct terminal *terminal, int row)
{
	return grid_slot(&terminal->screen->grid, row);
}

static inline struct line *screen_row(const struct terminal *terminal, int row)
{
	return grid_row(&terminal->screen->grid, row);
}

static inline struct line *cursor_line(const struct terminal *terminal)
{
	return screen_row(terminal, terminal->cursor.row);
}

/* Where the next character would go, were the row endless. */
static inline int cursor_reach(struct cursor cursor, const struct line *line)
{
	/* In a terminal of one column a wide character sticks out. */
	int width = line_cell(line, cursor.col).width == 2 ? 2 : 1;
	return cursor.col + (cursor.at_edge ? width : 0);
}

static inline struct margins whole_screen(const struct terminal *terminal)
{
	return (struct margins){0, terminal->rows, 0, terminal->cols};
}

/* Where the cursor may be, and what its addresses count from. */
static inline struct margins addressable_area(const struct terminal *terminal)
{
	return terminal->settings.origin ? terminal->margins : whole_screen(terminal);
}

static inline bool has_side_margins(const struct terminal *terminal)
{
	return terminal->margins.left > 0 || terminal->margins.right < terminal->cols;
}

static inline int clamp(int value, int low, int high)
{
	return value < low ? low : value > high ? high : value;
}
