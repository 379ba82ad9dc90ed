#include "term/key.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/text.h"

/* The first name for a code is the one that is printed. */
static const struct {
	const char *name;
	uint32_t code;
} named_keys[] = {
	{"Space", ' '},
	{"Tab", KEYCODE_TAB},
	{"Enter", KEYCODE_ENTER},
	{"Escape", KEYCODE_ESCAPE},
	{"Esc", KEYCODE_ESCAPE},
	{"BSpace", KEYCODE_BACKSPACE},
	{"Backspace", KEYCODE_BACKSPACE},
	{"Insert", KEYCODE_INSERT},
	{"IC", KEYCODE_INSERT},
	{"Delete", KEYCODE_DELETE},
	{"DC", KEYCODE_DELETE},
	{"Left", KEYCODE_LEFT},
	{"Right", KEYCODE_RIGHT},
	{"Up", KEYCODE_UP},
	{"Down", KEYCODE_DOWN},
	{"PageUp", KEYCODE_PAGE_UP},
	{"PgUp", KEYCODE_PAGE_UP},
	{"PPage", KEYCODE_PAGE_UP},
	{"PageDown", KEYCODE_PAGE_DOWN},
	{"PgDn", KEYCODE_PAGE_DOWN},
	{"NPage", KEYCODE_PAGE_DOWN},
	{"Home", KEYCODE_HOME},
	{"End", KEYCODE_END},
	{"Begin", KEYCODE_BEGIN},
	{"Menu", KEYCODE_MENU},
	{"KPEnter", KEYCODE_KEYPAD_ENTER},
};

static const struct {
	const char *prefix;
	enum key_modifier modifier;
} prefixes[] = {
	{"C-", MOD_CTRL},    {"M-", MOD_ALT},       {"Super-", MOD_SUPER}, {"S-", MOD_SHIFT},
	{"Ctrl-", MOD_CTRL}, {"Alt-", MOD_ALT},     {"Shift-", MOD_SHIFT}, {"Ctrl+", MOD_CTRL},
	{"Alt+", MOD_ALT},   {"Shift+", MOD_SHIFT}, {"^", MOD_CTRL},
};

/* From KEYCODE_KEYPAD_0 on. */
static const char keypad_characters[] = "0123456789./*-+\r=,";

static bool is_character(uint32_t code)
{
	return !codepoint_is_control(code) && (code < KEYCODE_INSERT || code > KEYCODE_LAST);
}

static uint32_t without_keypad(uint32_t code)
{
	if (code >= KEYCODE_KEYPAD_0 && code <= KEYCODE_KEYPAD_SEPARATOR)
		return (uint8_t)keypad_characters[code - KEYCODE_KEYPAD_0];
	if (code >= KEYCODE_KEYPAD_LEFT && code <= KEYCODE_KEYPAD_END)
		return code - KEYCODE_KEYPAD_LEFT + KEYCODE_LEFT;
	if (code == KEYCODE_KEYPAD_INSERT || code == KEYCODE_KEYPAD_DELETE)
		return code - KEYCODE_KEYPAD_INSERT + KEYCODE_INSERT;
	return code;
}

struct key key_normalize(struct key key)
{
	struct key normal = {without_keypad(key.code), key.modifiers, key.action};
	if (key.modifiers & MOD_SHIFT && is_character(normal.code) && normal.code != ' ') {
		normal.code = key.shifted ? key.shifted : (uint32_t)utf8proc_toupper(normal.code);
		normal.modifiers &= ~MOD_SHIFT;
	}
	return normal;
}

struct key key_unshift(struct key key)
{
	uint32_t lower = utf8proc_tolower(key.code);
	if (lower != key.code)
		return (struct key){lower, key.modifiers | MOD_SHIFT, key.action, key.code};
	return key;
}

/* The key of a US keyboard, without Shift and with it, at one place in each row of characters. */
static const char us_keys[] = "qwertyuiop[]asdfghjkl;'zxcvbnm,./`1234567890-=\\";
static const char us_shifted[] = "QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>?~!@#$%^&*()_+|";

/* For terminals that do not tell a key's place: the usual layouts of scripts other than Latin. */
static uint32_t guess_us_key(uint32_t letter)
{
	static const uint16_t layouts[][sizeof(us_keys)] = {
		u"йцукенгшщзхъфывапролджэячсмитьбю ё",
		u"           ї і         ", /* Ukrainian, where it differs */
		u" ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ",
		u"  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ",
		u"ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظذ",
		u"ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ",
	};
	for (size_t layout = 0; layout < COUNT_OF(layouts); layout++) {
		for (size_t place = 0; layouts[layout][place]; place++) {
			if (layouts[layout][place] == letter)
				return (uint8_t)us_keys[place];
		}
	}
	return 0;
}

struct key key_fallback(struct key key)
{
	struct key plain = key_unshift(key);
	if (key.modifiers == MOD_CTRL && key.code >= '2' && key.code <= '7')
		return (struct key){" [\\]^_"[key.code - '2'], MOD_CTRL, key.action};
	if (key.code < 0x80 || !is_character(key.code))
		return key;
	uint32_t us_key = key.base ? key.base : guess_us_key(plain.code);
	const char *place = us_key > 0 && us_key < 0x80 ? strchr(us_keys, (int)us_key) : NULL;
	if (!place)
		return key;
	return (struct key){us_key, plain.modifiers, key.action,
	                    (uint8_t)us_shifted[place - us_keys]};
}

bool key_equals(struct key left, struct key right)
{
	left = key_normalize(left);
	right = key_normalize(right);
	return left.code == right.code && left.modifiers == right.modifiers;
}

uint32_t key_character(struct key key)
{
	key = key_normalize(key);
	bool types = key.action != KEY_RELEASED && !(key.modifiers & ~MOD_SHIFT);
	return types && is_character(key.code) ? key.code : 0;
}

/* Returns the rest of the name, which is never empty if the name was not. */
static const char *parse_modifiers(const char *name, unsigned *modifiers)
{
	for (size_t i = 0; i < COUNT_OF(prefixes);) {
		size_t length = strlen(prefixes[i].prefix);
		if (strncasecmp(name, prefixes[i].prefix, length) == 0 && name[length]) {
			*modifiers |= prefixes[i].modifier;
			name += length;
			i = 0;
		} else {
			i++;
		}
	}
	return name;
}

/* The number after `prefix`, or 0. */
static unsigned long number_after(const char *name, const char *prefix, const char *digits)
{
	size_t length = strlen(prefix);
	if (strncasecmp(name, prefix, length) != 0 || name[length + strspn(name + length, digits)])
		return 0;
	return strtoul(name + length, NULL, strchr(digits, 'a') ? 16 : 10);
}

/* Returns 0 for what is not a key. */
static uint32_t parse_code(const char *name)
{
	uint32_t character;
	if (utf8_decode(span_of(name), &character) == strlen(name))
		return utf8_valid(span_of(name)) && is_character(character) ? character : 0;
	for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
		if (strcasecmp(name, named_keys[i].name) == 0)
			return named_keys[i].code;
	}
	unsigned long function = number_after(name, "F", "0123456789");
	if (function >= 1 && function <= KEYCODE_F35 - KEYCODE_F1 + 1)
		return KEYCODE_F1 + function - 1;
	if (strlen(name) == 3 && strncasecmp(name, "KP", 2) == 0) {
		const char *found = strchr(keypad_characters, name[2]);
		return found ? KEYCODE_KEYPAD_0 + (found - keypad_characters) : 0;
	}
	unsigned long number = number_after(name, "0x", "0123456789abcdefABCDEF");
	return number <= 0x10ffff && utf8proc_codepoint_valid((int32_t)number) ? number : 0;
}

bool key_parse(const char *name, struct key *key)
{
	struct key parsed = {0};
	name = parse_modifiers(name, &parsed.modifiers);
	if (strcasecmp(name, "BTab") == 0)
		parsed = (struct key){KEYCODE_TAB, parsed.modifiers | MOD_SHIFT};
	else if (*name)
		parsed.code = parse_code(name);
	/* As in tmux, C-A is C-a: with Ctrl, Shift has to be spelled out. */
	if (parsed.modifiers & MOD_CTRL)
		parsed.code = utf8proc_tolower(parsed.code);
	if (parsed.code != 0)
		*key = parsed;
	return parsed.code != 0;
}

static void append_code(struct buffer *out, uint32_t code)
{
	for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
		if (named_keys[i].code == code) {
			buffer_append_text(out, named_keys[i].name);
			return;
		}
	}
	if (code >= KEYCODE_F1 && code <= KEYCODE_F35)
		buffer_printf(out, "F%u", code - KEYCODE_F1 + 1);
	else if (is_character(code))
		utf8_append(out, code);
	else
		buffer_printf(out, "0x%x", code);
}

struct key_name key_name(struct key key)
{
	key = key_normalize(key);
	if (key.modifiers & MOD_CTRL)
		key = key_unshift(key);
	bool back_tab = key.code == KEYCODE_TAB && key.modifiers & MOD_SHIFT;
	unsigned unnamed = back_tab ? key.modifiers & ~MOD_SHIFT : key.modifiers;
	struct buffer text = {0};
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (unnamed & prefixes[i].modifier)
			buffer_append_text(&text, prefixes[i].prefix);
		unnamed &= ~prefixes[i].modifier;
	}
	if (back_tab)
		buffer_append_byte(&text, 'B');
	append_code(&text, key.code);

	struct key_name name;
	snprintf(name.text, sizeof(name.text), "%s", buffer_text(&text));
	buffer_finish(&text);
	return name;
}
