/* How a cell looks. A zero-filled style is the default one, and styles have no padding. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/buffer.h"

/* A colour is a uint32_t: one of these, plus a palette index or 0xRRGGBB. */
enum {
	COLOR_DEFAULT = 0,
	COLOR_INDEXED = 1 << 24,
	COLOR_RGB = 2 << 24,
	COLOR_VALUE_MASK = 0xffffff,
};

enum attribute {
	ATTRIBUTE_BOLD = 1 << 0,
	ATTRIBUTE_DIM = 1 << 1,
	ATTRIBUTE_ITALIC = 1 << 2,
	ATTRIBUTE_BLINK = 1 << 3,
	ATTRIBUTE_REVERSE = 1 << 4,
	ATTRIBUTE_HIDDEN = 1 << 5,
	ATTRIBUTE_STRIKE = 1 << 6,
	ATTRIBUTE_OVERLINE = 1 << 7,
};

/* Numbered as in SGR 4:N. */
enum underline {
	UNDERLINE_NONE,
	UNDERLINE_SINGLE,
	UNDERLINE_DOUBLE,
	UNDERLINE_CURLY,
	UNDERLINE_DOTTED,
	UNDERLINE_DASHED,
};

enum {
	LINK_ID_BITS = 21
};

struct style {
	uint32_t foreground;
	uint32_t background;
	uint32_t underline_color;
	uint32_t attributes : 8;
	uint32_t underline : 3;
	uint32_t link : LINK_ID_BITS; /* for terminal_link(); 0 is none */
};

static inline bool style_equals(const struct style *left, const struct style *right)
{
	return memcmp(left, right, sizeof(*left)) == 0;
}

/* Adds the SGR sequence that selects `style`, whatever was selected before. Links are not SGR. */
void style_append_sgr(struct buffer *out, const struct style *style);

/* The 0xRRGGBB that xterm gives a palette index. */
uint32_t palette_default(int index);
/* Reads "rgb:RRRR/GGGG/BBBB" (1 to 4 digits each) "#RRGGBB" (likewise) or a basic name, as
 * 0xRRGGBB. */
bool color_parse(struct span text, uint32_t *rgb);
