#include "term/model/style.h"

#include <ctype.h>
#include <strings.h>

/* Adds ";N", up to 255. A snapshot of colourful text has so many that printf would be most of it.
 */
static void append_code(struct buffer *out, unsigned code)
{
	char *text = buffer_reserve(out, sizeof(";255"));
	size_t length = 0;
	text[length++] = ';';
	if (code >= 100)
		text[length++] = (char)('0' + code / 100);
	if (code >= 10)
		text[length++] = (char)('0' + code / 10 % 10);
	text[length++] = (char)('0' + code % 10);
	buffer_commit(out, length);
}

static void append_color(struct buffer *out, uint32_t color, unsigned selector)
{
	unsigned value = color & COLOR_VALUE_MASK;
	bool is_rgb = color & COLOR_RGB;
	if (color == COLOR_DEFAULT)
		return;
	if (!is_rgb && selector != 58 && value < 16) {
		append_code(out, selector - 8 + (value < 8 ? value : value + 52));
		return;
	}
	append_code(out, selector);
	append_code(out, is_rgb ? 2 : 5);
	for (int shift = is_rgb ? 16 : 0; shift >= 0; shift -= 8)
		append_code(out, value >> shift & 0xff);
}

void style_append_sgr(struct buffer *out, const struct style *style)
{
	static const char *const attribute_codes[] = {";1", ";2", ";3", ";5",
	                                              ";7", ";8", ";9", ";53"};
	buffer_append_text(out, "\033[0");
	for (size_t bit = 0; bit < COUNT_OF(attribute_codes); bit++) {
		if (style->attributes & (1U << bit))
			buffer_append_text(out, attribute_codes[bit]);
	}
	if (style->underline == UNDERLINE_SINGLE)
		buffer_append_text(out, ";4");
	else if (style->underline != UNDERLINE_NONE)
		buffer_printf(out, ";4:%u", (unsigned)style->underline);
	append_color(out, style->foreground, 38);
	append_color(out, style->background, 48);
	append_color(out, style->underline_color, 58);
	buffer_append_byte(out, 'm');
}

static uint32_t cube_level(int step)
{
	return step == 0 ? 0 : 55 + 40 * step;
}

uint32_t palette_default(int index)
{
	static const uint32_t basic[16] = {
		0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
		0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
	};
	if (index < 16)
		return basic[index];
	if (index >= 232)
		return 0x010101 * (8 + 10 * (index - 232));
	index -= 16;
	return cube_level(index / 36) << 16 | cube_level(index / 6 % 6) << 8 |
	       cube_level(index % 6);
}

/* Takes up to `max_digits` hexadecimal digits off `text`, and shifts them into `rgb` as 8 bits. */
static bool take_channel(struct span *text, size_t max_digits, bool scaled, uint32_t *rgb)
{
	uint32_t value = 0;
	size_t digits = 0;
	for (; digits < max_digits && digits < text->length; digits++) {
		int digit = tolower((unsigned char)text->data[digits]);
		if (!isxdigit(digit))
			break;
		value = value * 16 + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	if (digits == 0)
		return false;
	uint32_t full = (1U << (4 * digits)) - 1;
	*rgb = *rgb << 8 | (scaled ? (value * 255 + full / 2) / full : value << 8 >> (4 * digits));
	*text = span_after(*text, digits);
	return true;
}

/* The names that people put in their vimrc, with X11's values. */
static bool find_named_color(struct span text, uint32_t *rgb)
{
	static const struct {
		const char *name;
		uint32_t rgb;
	} colors[] = {
		{"black", 0x000000},  {"red", 0xff0000},    {"green", 0x00ff00},
		{"yellow", 0xffff00}, {"blue", 0x0000ff},   {"magenta", 0xff00ff},
		{"cyan", 0x00ffff},   {"white", 0xffffff},  {"gray", 0xbebebe},
		{"grey", 0xbebebe},   {"orange", 0xffa500}, {"purple", 0xa020f0},
	};
	for (size_t i = 0; i < COUNT_OF(colors); i++) {
		if (text.length == strlen(colors[i].name) &&
		    strncasecmp(text.data, colors[i].name, text.length) == 0) {
			*rgb = colors[i].rgb;
			return true;
		}
	}
	return false;
}

bool color_parse(struct span text, uint32_t *rgb)
{
	bool hash = span_starts_with(text, "#") && text.length % 3 == 1 && text.length <= 13;
	size_t digits = hash ? text.length / 3 : 4;
	if (!hash && !span_starts_with(text, "rgb:"))
		return find_named_color(text, rgb);
	text = span_after(text, hash ? 1 : 4);
	uint32_t value = 0;
	for (int channel = 0; channel < 3; channel++) {
		if (channel > 0 && !hash) {
			if (!span_starts_with(text, "/"))
				return false;
			text = span_after(text, 1);
		}
		if (!take_channel(&text, digits, !hash, &value))
			return false;
	}
	if (text.length > 0)
		return false;
	*rgb = value;
	return true;
}
