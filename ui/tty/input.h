/* What comes from the outer terminal. */
#pragma once

#include "term/key.h"
#include "term/terminal.h"

enum input_kind {
	INPUT_KEY, /* also releases, when a program's kitty flags ask for them */
	INPUT_MOUSE,
	INPUT_FOCUS,
	INPUT_PASTE_BEGIN,
	INPUT_PASTE_TEXT, /* any number of these, cut anywhere */
	INPUT_PASTE_END,
	INPUT_UNKNOWN, /* typed, but no key that we know: pass `bytes` on to the program */
};

struct input_event {
	enum input_kind kind;
	struct span bytes; /* as they arrived; borrowed */
	struct key key;
	struct mouse mouse;
	int clicks; /* of a button's press: 1, or 2 or 3 in quick succession on one cell */
	bool focused;
};

enum color_depth {
	DEPTH_24_BIT,
	DEPTH_256,
	DEPTH_16,
	DEPTH_8,
	DEPTH_NONE,
};

struct outer_palette {
	enum color_depth depth;
	bool awaited;                  /* it has been asked, and has answered nothing yet */
	bool known;                    /* the terminal has told its background */
	struct terminal_colors colors; /* the defaults, where it has not told */
};

/* The normalized key of a press or a repeat. For a modifier alone, or another event, code 0. */
struct key input_key(const struct input_event *event);
/* Whether it is Shift, Caps Lock or the like alone, as the kitty protocol can report. */
bool input_is_modifier(const struct input_event *event);
/* Whether the event presses or repeats that key. */
bool input_is(const struct input_event *event, uint32_t code, unsigned modifiers);
/* Whether it presses that mouse button, or turns the wheel that way. */
bool input_is_press(const struct input_event *event, enum mouse_button button);
/* The character that it types into a text field, or 0. */
uint32_t input_character(const struct input_event *event);
/* Esc, Ctrl-C or Ctrl-G, and Enter, in each of their spellings. */
bool input_is_cancel(const struct input_event *event);
bool input_is_enter(const struct input_event *event);
