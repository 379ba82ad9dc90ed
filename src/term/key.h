/* What the user does at a terminal: keys and the mouse, apart from any encoding. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* The bits of xterm's and kitty's modifier parameter, less one. */
enum key_modifier {
	MOD_SHIFT = 1 << 0,
	MOD_ALT = 1 << 1,
	MOD_CTRL = 1 << 2,
	MOD_SUPER = 1 << 3,
};

/*
 * A key's code is its character, or one of these. They are prefixed KEYCODE because <curses.h> has
 * taken KEY. From KEYCODE_F13 on they have the kitty protocol's numbers, and those of its keys that
 * are not named here may be used too.
 */
enum key_code {
	KEYCODE_TAB = '\t',
	KEYCODE_ENTER = '\r',
	KEYCODE_ESCAPE = 0x1b,
	KEYCODE_BACKSPACE = 0x7f,

	KEYCODE_INSERT = 57348,
	KEYCODE_DELETE,
	KEYCODE_LEFT,
	KEYCODE_RIGHT,
	KEYCODE_UP,
	KEYCODE_DOWN,
	KEYCODE_PAGE_UP,
	KEYCODE_PAGE_DOWN,
	KEYCODE_HOME,
	KEYCODE_END,

	KEYCODE_MENU = 57363,
	KEYCODE_F1, /* F(n) is KEYCODE_F1 + n - 1 */
	KEYCODE_F12 = KEYCODE_F1 + 11,
	KEYCODE_F13,
	KEYCODE_F35 = KEYCODE_F1 + 34,

	KEYCODE_KEYPAD_0, /* and the digits after it */
	KEYCODE_KEYPAD_DECIMAL = KEYCODE_KEYPAD_0 + 10,
	KEYCODE_KEYPAD_DIVIDE,
	KEYCODE_KEYPAD_MULTIPLY,
	KEYCODE_KEYPAD_SUBTRACT,
	KEYCODE_KEYPAD_ADD,
	KEYCODE_KEYPAD_ENTER,
	KEYCODE_KEYPAD_EQUAL,
	KEYCODE_KEYPAD_SEPARATOR,
	KEYCODE_KEYPAD_LEFT,
	KEYCODE_KEYPAD_RIGHT,
	KEYCODE_KEYPAD_UP,
	KEYCODE_KEYPAD_DOWN,
	KEYCODE_KEYPAD_PAGE_UP,
	KEYCODE_KEYPAD_PAGE_DOWN,
	KEYCODE_KEYPAD_HOME,
	KEYCODE_KEYPAD_END,
	KEYCODE_KEYPAD_INSERT,
	KEYCODE_KEYPAD_DELETE,
	KEYCODE_BEGIN,

	KEYCODE_LAST = 57454,
};

enum key_action {
	KEY_PRESSED,
	KEY_REPEATED,
	KEY_RELEASED,
};

/*
 * Legacy input gives 'A' with no modifier; the kitty protocol gives 'a' with MOD_SHIFT, and perhaps
 * `shifted`. Everything here takes both. Ctrl-A is 'a' with MOD_CTRL, and never 0x01.
 */
struct key {
	uint32_t code;
	unsigned modifiers;
	enum key_action action;
	uint32_t shifted; /* the character with Shift applied; 0 if not known */
	uint32_t base;    /* the character of the same key on a US keyboard; 0 if not known */
};

/* The form to look bindings up by: Shift is folded into characters, the keypad into plain keys. */
struct key key_normalize(struct key key);
/* The other form: a capital letter becomes its small one with MOD_SHIFT. */
struct key key_unshift(struct key key);
/*
 * What a key means if it has no binding itself: the key in its place on a US keyboard, or Ctrl-]
 * for Ctrl-5 and the like, which most terminals cannot tell apart. Any other is returned as it is.
 */
struct key key_fallback(struct key key);
/* Whether two are the same key once normalized, whatever their actions. */
bool key_equals(struct key left, struct key right);
/* The character that the key types into a text field, or 0. */
uint32_t key_character(struct key key);

/* tmux's names, in any letter case: "a", "C-]", "^A", "M-Left", "S-Enter", "F12", "BTab"... */
bool key_parse(const char *name, struct key *key);

struct key_name {
	char text[32];
};

/* The name that key_parse() reads back. */
struct key_name key_name(struct key key);

/* Numbered as on the wire. */
enum mouse_button {
	MOUSE_LEFT,
	MOUSE_MIDDLE,
	MOUSE_RIGHT,
	MOUSE_NO_BUTTON,
	MOUSE_WHEEL_UP = 64,
	MOUSE_WHEEL_DOWN,
	MOUSE_WHEEL_LEFT,
	MOUSE_WHEEL_RIGHT,
	MOUSE_BACK = 128,
	MOUSE_FORWARD,
};

enum mouse_action {
	MOUSE_PRESSED, /* also each notch of the wheel */
	MOUSE_RELEASED,
	MOUSE_MOVED, /* a drag, unless with MOUSE_NO_BUTTON */
};

struct mouse {
	enum mouse_action action;
	enum mouse_button button;
	unsigned modifiers;
	int row, col; /* from 0 */
};
