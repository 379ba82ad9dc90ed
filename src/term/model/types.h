/* The plain values that pass through term/terminal.h. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	TERMINAL_MAX_SIZE = 1000
};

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

/* In pixels. */
struct cell_size {
	uint8_t width, height;
};

/* What programs are told until the outer terminal's is known. */
#define USUAL_CELL_SIZE ((struct cell_size){8, 16})

static inline bool cell_size_equals(struct cell_size left, struct cell_size right)
{
	return left.width == right.width && left.height == right.height;
}

/* What the outer terminal looks like. Colour queries are answered with these, as 0xRRGGBB. */
struct terminal_colors {
	uint32_t foreground;
	uint32_t background;
	uint32_t cursor;
	uint32_t palette[16];
	struct cell_size cell; /* zeros if unknown; see snapshot_new_cell_size */
};

/* The colours that a program can change: the palette's 256, and then these. */
enum color_slot {
	COLOR_SLOT_FOREGROUND = 256,
	COLOR_SLOT_BACKGROUND,
	COLOR_SLOT_CURSOR,
	COLOR_SLOT_COUNT,
};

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
	uint32_t color; /* as in a style; COLOR_DEFAULT unless the program has set one */
};

struct position {
	int64_t line;
	int col;
};

/* A place in the text that a resize does not move. */
struct anchor {
	int64_t offset; /* how many cells and line breaks come before it */
	int beyond;     /* how far it lies past the end of its line */
};
