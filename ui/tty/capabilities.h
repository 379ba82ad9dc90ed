/* What the outer terminal can do, by terminfo and the environment. Its replies may add more. */
#pragma once

#include "base/error.h"
#include "tty/input.h"

/* How pictures are drawn. */
enum picture_method {
	PICTURES_BLOCKS,
	PICTURES_KITTY,
	PICTURES_SIXEL,
	PICTURES_ITERM2,
	PICTURES_PLACEHOLDERS, /* the kitty protocol through tmux, which can move only text */
};

struct capabilities {
	enum color_depth depth;
	bool unicode;
	bool italics;
	bool underline_styles; /* and their colours */
	bool scroll_regions;
	bool erase_characters;
	bool synchronized_output;
	/* It skips the sequences that it does not know, so titles, links and queries do no harm. */
	bool tolerant;
	/* It can be asked for its current settings without printing the question. */
	bool reports_settings;
	bool remote; /* it is at the far end of ssh, with unseen buffers between */
	char enter_screen[64], leave_screen[64]; /* empty if it has no alternate screen */
};

/* Fails for a terminal that cannot move its cursor in the ANSI way. */
bool capabilities_detect(struct capabilities *capabilities, struct error *error);

/* Whether an environment variable is set, and not empty. */
bool environment_has(const char *name);
/* Whether TERM starts with `family`. */
bool terminal_is(const char *family);
