/* Keys, in the three encodings: xterm's legacy one, its modifyOtherKeys, and kitty's. */
#include "base/text.h"
#include "term/input.h"

enum {
	KEYCODE_CAPS_LOCK = 57358,
	KEYCODE_NUM_LOCK = 57360,
	KEYCODE_LEFT_SHIFT = 57441, /* the modifier keys run from here to the last */
	KITTY_ENCODING = KITTY_DISAMBIGUATE | KITTY_REPORT_EVENTS | KITTY_REPORT_ALL_KEYS,
};

/* A key that is sent as CSI NUMBER ; MODIFIERS FINAL. */
struct function_key {
	uint32_t number;
	char final;
};

/* `final` is 0 for any other key. */
static struct function_key function_key(uint32_t code)
{
	static const struct function_key keys[] = {
		{2, '~'},
		{3, '~'},
		{1, 'D'},
		{1, 'C'},
		{1, 'A'},
		{1, 'B'},
		{5, '~'},
		{6, '~'},
		{1, 'H'},
		{1, 'F'},
		[KEYCODE_F1 - KEYCODE_INSERT] = {1, 'P'},
		{1, 'Q'},
		{1, 'R'},
		{1, 'S'},
		{15, '~'},
		{17, '~'},
		{18, '~'},
		{19, '~'},
		{20, '~'},
		{21, '~'},
		{23, '~'},
		{24, '~'},
	};
	if (code >= KEYCODE_INSERT && code <= KEYCODE_F12)
		return keys[code - KEYCODE_INSERT];
	return (struct function_key){1, code == KEYCODE_BEGIN ? 'E' : 0};
}

static bool is_editing_key(uint32_t code)
{
	return code == KEYCODE_ENTER || code == KEYCODE_TAB || code == KEYCODE_BACKSPACE;
}

/* What Ctrl makes of a character, or -1 if there is no such control. */
static int control_for(uint32_t character)
{
	if ((character >= '@' && character <= '_') || (character >= 'a' && character <= 'z'))
		return (int)character & 0x1f;
	if (character == ' ' || character == '2' || character == '`')
		return 0;
	if (character >= '3' && character <= '7')
		return (int)character - '3' + 0x1b;
	if (character == '/' || character == '-')
		return 0x1f;
	if (character == '8' || character == '?')
		return 0x7f;
	return character == KEYCODE_BACKSPACE ? '\b' : -1;
}

static void encode_legacy_function(const struct terminal_modes *modes, struct key key,
                                   struct buffer *out)
{
	/* As in xterm, F13 is Shift-F1 and F25 is Ctrl-F1. */
	if (key.code >= KEYCODE_F13 && key.code <= KEYCODE_F35) {
		key.modifiers |= key.code - KEYCODE_F1 < 24 ? MOD_SHIFT : MOD_CTRL;
		key.code = KEYCODE_F1 + (key.code - KEYCODE_F1) % 12;
	}
	struct function_key function =
		key.code == KEYCODE_MENU ? (struct function_key){29, '~'} : function_key(key.code);
	bool single_shift = modes->application_cursor || function.final >= 'P';
	if (!function.final)
		return;
	if (key.modifiers)
		buffer_printf(out, "\033[%u;%u%c", function.number, key.modifiers + 1,
		              function.final);
	else if (function.final == '~')
		buffer_printf(out, "\033[%u~", function.number);
	else
		buffer_printf(out, "\033%c%c", single_shift ? 'O' : '[', function.final);
}

static void encode_legacy_character(const struct terminal_modes *modes, struct key key,
                                    struct buffer *out)
{
	/* The bare character would type what the user did not mean. */
	if (key.modifiers & MOD_SUPER)
		return;
	if (key.modifiers & MOD_ALT)
		buffer_append_byte(out, '\033');
	if (key.code == KEYCODE_TAB && key.modifiers & MOD_SHIFT)
		buffer_append_text(out, "\033[Z");
	else if (key.code == KEYCODE_ENTER && modes->newline)
		buffer_append_text(out, "\r\n");
	else if (key.code == KEYCODE_BACKSPACE && modes->backspace_is_bs)
		buffer_append_byte(out, key.modifiers & MOD_CTRL ? KEYCODE_BACKSPACE : '\b');
	else if (key.modifiers & MOD_CTRL && control_for(key.code) >= 0)
		buffer_append_byte(out, (char)control_for(key.code));
	else
		utf8_append(out, key.code);
}

/* Level 1 leaves alone the keys that have a well-known encoding; level 2, only those that type. */
static bool is_other_key(int level, struct key normal)
{
	unsigned modifiers = normal.modifiers;
	bool back_tab = normal.code == KEYCODE_TAB && modifiers == MOD_SHIFT;
	if (level == 0 || modifiers == 0 || back_tab)
		return false;
	if (level == 2 || modifiers & MOD_SUPER)
		return true;
	if (normal.code == KEYCODE_ENTER || normal.code == KEYCODE_TAB)
		return modifiers != MOD_ALT;
	return modifiers & MOD_CTRL && control_for(normal.code) < 0;
}

static void encode_legacy(const struct terminal_modes *modes, struct key key, struct buffer *out)
{
	struct key normal = key_normalize(key);
	/* The keypad's Enter stays Enter, since few programs that ask for this mode know it. */
	bool keypad = key.code >= KEYCODE_KEYPAD_0 && key.code < KEYCODE_KEYPAD_ENTER;
	if (key.action == KEY_RELEASED)
		return;
	if (keypad && modes->application_keypad && key.modifiers == 0)
		buffer_printf(out, "\033O%c", (int)normal.code + 0x40);
	else if (normal.code >= KEYCODE_INSERT && normal.code <= KEYCODE_LAST)
		encode_legacy_function(modes, normal, out);
	else if (is_other_key(modes->modify_other_keys, normal))
		buffer_printf(out, "\033[27;%u;%u~", key_unshift(key).modifiers + 1, normal.code);
	else
		encode_legacy_character(modes, normal, out);
}

static void append_kitty_sequence(unsigned flags, struct key key, struct buffer *out)
{
	struct function_key function = function_key(key.code);
	/* CSI R would read as a cursor report. */
	if (function.final == 'R')
		function = (struct function_key){13, '~'};
	if (!function.final)
		function = (struct function_key){key.code, 'u'};
	uint32_t text = flags & KITTY_REPORT_TEXT ? key_character(key) : 0;
	bool event = flags & KITTY_REPORT_EVENTS && key.action != KEY_PRESSED;
	bool second_field = key.modifiers || event;

	buffer_append_text(out, "\033[");
	if (function.number != 1 || second_field)
		buffer_printf(out, "%u", function.number);
	if (flags & KITTY_REPORT_ALTERNATES && key.modifiers & MOD_SHIFT && key.shifted)
		buffer_printf(out, ":%u", key.shifted);
	if (second_field)
		buffer_printf(out, ";%u", key.modifiers + 1);
	if (event)
		buffer_printf(out, ":%d", (int)key.action + 1);
	if (text)
		buffer_printf(out, "%s;%u", second_field ? "" : ";", text);
	buffer_append_byte(out, function.final);
}

static void encode_kitty(const struct terminal_modes *modes, struct key key, struct buffer *out)
{
	unsigned flags = modes->kitty_flags;
	bool modifier_key = (key.code >= KEYCODE_CAPS_LOCK && key.code <= KEYCODE_NUM_LOCK) ||
	                    (key.code >= KEYCODE_LEFT_SHIFT && key.code <= KEYCODE_LAST);
	if (key.action == KEY_RELEASED && !(flags & KITTY_REPORT_EVENTS))
		return;
	bool all_keys = flags & KITTY_REPORT_ALL_KEYS;
	if (!all_keys && key_character(key))
		utf8_append(out, key_character(key));
	/* These stay as they are, so that `reset` can be typed after a crash. */
	else if (!all_keys && is_editing_key(key.code) && key.modifiers == 0)
		encode_legacy(modes, key, out);
	else if (all_keys || !modifier_key)
		append_kitty_sequence(flags, key_unshift(key), out);
}

void input_encode_key(const struct terminal_modes *modes, struct key key, struct buffer *out)
{
	if (modes->kitty_flags & KITTY_ENCODING)
		encode_kitty(modes, key, out);
	else
		encode_legacy(modes, key, out);
}
