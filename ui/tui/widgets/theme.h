/* The interface's colours and symbols. Text keeps the terminal's colours, so any scheme fits. */
#pragma once

#include "store/config.h"
#include "tty/canvas.h"
#include "tty/input.h"

enum symbol {
	SYMBOL_RUNNING,
	SYMBOL_STOPPED,
	SYMBOL_UNKNOWN,
	SYMBOL_POINTER,
	SYMBOL_ATTENTION,
	SYMBOL_DONE,
	SYMBOL_FAILED,
	SYMBOL_UP,
	SYMBOL_DOWN,
	SYMBOL_RIGHT,
	SYMBOL_SEPARATOR,
	SYMBOL_BAR_FULL,
	SYMBOL_BAR_EMPTY,
	SYMBOL_SCROLL_THUMB,
	SYMBOL_COUNT,
};

/* The sides of a cell that a border leaves by. */
enum {
	LINE_UP = 1,
	LINE_DOWN = 2,
	LINE_LEFT = 4,
	LINE_RIGHT = 8,
};

struct theme {
	bool ascii;

	/* These set no background, and so can be drawn over any of those below. */
	struct style text, muted, heading, accent, key;
	struct style good, warning, danger;
	struct style border, border_focused;

	struct style bar;                             /* the status line */
	struct style badge, badge_warning;            /* the current tab; a mode to be aware of */
	struct style selected, selected_unfocused;    /* a list's row */
	struct style selection, match, current_match; /* over a terminal's text */
};

/* Plain values: make it again when the config or the palette changes. `palette` may be NULL. */
struct theme theme_make(enum config_theme name, const struct color_scheme *colors,
                        const struct outer_palette *palette, bool ascii);

/* Each is one column wide. */
const char *theme_symbol(const struct theme *theme, enum symbol symbol);
const char *theme_line(const struct theme *theme, unsigned sides);
