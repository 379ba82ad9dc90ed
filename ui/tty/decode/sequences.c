#include "tty/decode/sequences.h"

#include <sys/param.h>

enum {
	MAX_PARAMETERS = 3,
	MAX_PARTS = 3,
	LAST_CODEPOINT = 0x10ffff,
	MODIFY_OTHER_KEYS = 27,
	KNOWN_MODIFIERS = MOD_SHIFT | MOD_ALT | MOD_CTRL | MOD_SUPER,
	KITTY_META = 1 << 5,
	MOUSE_MODIFIER_SHIFT = 2, /* Shift, Alt and Ctrl follow the two bits of the button */
	MOUSE_MOTION = 32,
	MOUSE_BUTTON_MASK = 0xc3,
	X10_OFFSET = 32,
};

#define F(number) (KEYCODE_F1 + (number)-1)

/* Parameters are parted by semicolons, and their parts by colons. Those left out are 0. */
struct parameters {
	uint32_t values[MAX_PARAMETERS][MAX_PARTS];
};

static bool parse_parameters(struct span text, struct parameters *parameters)
{
	*parameters = (struct parameters){0};
	int index = 0;
	int part = 0;
	for (size_t i = 0; i < text.length; i++) {
		char byte = text.data[i];
		uint32_t *value = &parameters->values[index][part];
		if (byte >= '0' && byte <= '9') {
			*value = *value * 10 + (uint32_t)(byte - '0');
		} else if (byte == ';') {
			index++;
			part = 0;
		} else if (byte == ':') {
			part++;
		} else {
			return false;
		}
		if (*value > LAST_CODEPOINT || index == MAX_PARAMETERS || part == MAX_PARTS)
			return false;
	}
	return true;
}

struct key key_of_character(uint32_t codepoint)
{
	if (codepoint >= ' ' || codepoint == KEYCODE_TAB || codepoint == KEYCODE_ENTER ||
	    codepoint == KEYCODE_ESCAPE)
		return (struct key){.code = codepoint};
	if (codepoint == 0)
		return (struct key){.code = ' ', .modifiers = MOD_CTRL};
	return (struct key){.code = codepoint + (codepoint < KEYCODE_ESCAPE ? 'a' - 1 : '@'),
	                    .modifiers = MOD_CTRL};
}

static bool decode_mouse(uint32_t code, int col, int row, bool released, struct input_event *event)
{
	struct mouse *mouse = &event->mouse;
	event->kind = INPUT_MOUSE;
	mouse->button = code & MOUSE_BUTTON_MASK;
	mouse->modifiers = (code >> MOUSE_MODIFIER_SHIFT) & (MOD_SHIFT | MOD_ALT | MOD_CTRL);
	mouse->col = MAX(col - 1, 0);
	mouse->row = MAX(row - 1, 0);
	if (code & MOUSE_MOTION)
		mouse->action = MOUSE_MOVED;
	else if (released || mouse->button == MOUSE_NO_BUTTON)
		mouse->action = MOUSE_RELEASED;
	/* The oldest encoding does not say which button was released. */
	if (mouse->action == MOUSE_RELEASED && mouse->button == MOUSE_NO_BUTTON)
		mouse->button = MOUSE_LEFT;
	return true;
}

static bool decode_x10_mouse(const unsigned char *report, struct input_event *event)
{
	return decode_mouse((report[0] - X10_OFFSET) & 0xff, report[1] - X10_OFFSET,
	                    report[2] - X10_OFFSET, false, event);
}

static void read_modifiers(const uint32_t parameter[MAX_PARTS], struct key *key)
{
	unsigned bits = parameter[0] > 0 ? parameter[0] - 1 : 0;
	key->modifiers |= (bits & KNOWN_MODIFIERS) | (bits & KITTY_META ? MOD_ALT : 0);
	if (parameter[1] == 2)
		key->action = KEY_REPEATED;
	else if (parameter[1] == 3)
		key->action = KEY_RELEASED;
}

static uint32_t letter_key(char final)
{
	static const uint32_t keys[128] = {
		['A'] = KEYCODE_UP,   ['B'] = KEYCODE_DOWN,  ['C'] = KEYCODE_RIGHT,
		['D'] = KEYCODE_LEFT, ['E'] = KEYCODE_BEGIN, ['F'] = KEYCODE_END,
		['H'] = KEYCODE_HOME, ['P'] = F(1),          ['Q'] = F(2),
		['R'] = F(3),         ['S'] = F(4),
	};
	return keys[final & 0x7f];
}

static uint32_t keypad_key(char final)
{
	static const uint32_t keys[128] = {
		['M'] = KEYCODE_KEYPAD_ENTER,     ['X'] = KEYCODE_KEYPAD_EQUAL,
		['j'] = KEYCODE_KEYPAD_MULTIPLY,  ['k'] = KEYCODE_KEYPAD_ADD,
		['l'] = KEYCODE_KEYPAD_SEPARATOR, ['m'] = KEYCODE_KEYPAD_SUBTRACT,
		['n'] = KEYCODE_KEYPAD_DECIMAL,   ['o'] = KEYCODE_KEYPAD_DIVIDE,
	};
	return final >= 'p' && final <= 'y' ? KEYCODE_KEYPAD_0 + (uint32_t)(final - 'p')
	                                    : keys[final & 0x7f];
}

static uint32_t numbered_key(uint32_t number)
{
	static const uint32_t keys[] = {
		[1] = KEYCODE_HOME,
		[2] = KEYCODE_INSERT,
		[3] = KEYCODE_DELETE,
		[4] = KEYCODE_END,
		[5] = KEYCODE_PAGE_UP,
		[6] = KEYCODE_PAGE_DOWN,
		[7] = KEYCODE_HOME,
		[8] = KEYCODE_END,
		[11] = F(1),
		F(2),
		F(3),
		F(4),
		F(5),
		[17] = F(6),
		F(7),
		F(8),
		F(9),
		F(10),
		[23] = F(11),
		F(12),
		[29] = KEYCODE_MENU,
	};
	if (number == KEYCODE_BEGIN)
		return number;
	return number < COUNT_OF(keys) ? keys[number] : 0;
}

static void decode_kitty(const struct parameters *parameters, struct key *key)
{
	const uint32_t *codes = parameters->values[0];
	const uint32_t *text = parameters->values[2];
	bool functional = codes[0] >= KEYCODE_INSERT && codes[0] <= KEYCODE_LAST;
	key->code = codes[0];
	key->shifted = codes[1];
	key->base = codes[2];
	if (text[1] != 0) {
		key->code = 0; /* several characters at once are no key */
	} else if (text[0] != 0 && !functional) {
		/* Caps Lock, dead keys and input methods show only in the text. */
		if ((key->modifiers & MOD_SHIFT) && key->code != 0)
			key->shifted = text[0];
		else
			key->code = text[0];
	} else if ((key->modifiers & MOD_CTRL) && codes[0] >= 0x80 && !functional &&
	           codes[2] != 0) {
		/* Ctrl-C is on the same key under a Cyrillic layout. */
		key->code = codes[2];
		key->shifted = 0;
	}
}

/* Leaves the code 0 if it is no key. */
static void decode_csi_key(const struct parameters *parameters, char final, struct key *key)
{
	uint32_t first = parameters->values[0][0];
	read_modifiers(parameters->values[1], key);
	if (final == 'u') {
		decode_kitty(parameters, key);
	} else if (final == '~') {
		key->code =
			first == MODIFY_OTHER_KEYS ? parameters->values[2][0] : numbered_key(first);
	} else if (final == '$' || final == '^' || final == '@') { /* rxvt */
		key->code = numbered_key(first);
		key->modifiers |= (final != '^' ? MOD_SHIFT : 0) | (final != '$' ? MOD_CTRL : 0);
	} else if (final == 'Z' || (final >= 'a' && final <= 'd')) {
		key->code = final == 'Z' ? KEYCODE_TAB : letter_key((char)(final - 'a' + 'A'));
		key->modifiers |= MOD_SHIFT;
	} else if (first <= 1) {
		key->code = letter_key(final);
	}
	/* A capital without Shift comes from Caps Lock, which changes no control key. */
	if ((key->modifiers & (MOD_CTRL | MOD_SHIFT)) == MOD_CTRL)
		key->code = key_unshift(*key).code;
	if (key->code == '\b')
		key->code = KEYCODE_BACKSPACE;
}

static void decode_ss3_key(const struct parameters *parameters, char final, struct key *key)
{
	read_modifiers(parameters->values[parameters->values[1][0] ? 1 : 0], key);
	if (final >= 'a' && final <= 'd') { /* rxvt */
		key->code = letter_key((char)(final - 'a' + 'A'));
		key->modifiers |= MOD_CTRL;
	} else {
		key->code = letter_key(final) ? letter_key(final) : keypad_key(final);
	}
}

bool sequence_decode(struct span sequence, struct input_event *event)
{
	char final = sequence.data[sequence.length - 1];
	struct span body = span_after(span_first(sequence, sequence.length - 1), 2);
	struct parameters parameters;

	if (span_starts_with(sequence, "\033[M"))
		return decode_x10_mouse((const unsigned char *)sequence.data + 3, event);
	if (span_starts_with(sequence, "\033[<"))
		return (final == 'M' || final == 'm') &&
		       parse_parameters(span_after(body, 1), &parameters) &&
		       decode_mouse(parameters.values[0][0], (int)parameters.values[1][0],
		                    (int)parameters.values[2][0], final == 'm', event);
	if (span_equals(sequence, "\033[I") || span_equals(sequence, "\033[O")) {
		*event = (struct input_event){.kind = INPUT_FOCUS, .focused = final == 'I'};
		return true;
	}
	event->kind = INPUT_KEY;
	if (span_equals(body, "[") && final >= 'A' && final <= 'E')
		event->key.code = F(1 + final - 'A');
	else if (!parse_parameters(body, &parameters))
		return false;
	else if (sequence.data[1] == '[')
		decode_csi_key(&parameters, final, &event->key);
	else
		decode_ss3_key(&parameters, final, &event->key);
	return event->key.code != 0;
}
