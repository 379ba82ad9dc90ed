#include "tty/paint/color.h"

#include <sys/param.h>

enum {
	BLACK = 0,
	LIGHT_GREY = 7,
	DARK_GREY = 8,
	WHITE = 15,
	BRIGHT = 8, /* the bit that makes one of the first eight bright */
	CUBE_START = 16,
	GREYS_START = 232,
	GREY_COUNT = 24,
	READABLE_DISTANCE = 9 * 24 * 24, /* that of two greys 24 steps apart */
};

struct channels {
	int red, green, blue;
};

static struct channels split(uint32_t rgb)
{
	return (struct channels){(int)(rgb >> 16) & 0xff, (int)(rgb >> 8) & 0xff, (int)rgb & 0xff};
}

int color_brightness(uint32_t rgb)
{
	struct channels color = split(rgb);
	return (color.red * 299 + color.green * 587 + color.blue * 114) / 1000;
}

static uint32_t to_rgb(uint32_t color)
{
	uint32_t value = color & COLOR_VALUE_MASK;
	return color & COLOR_RGB ? value : palette_default((int)value);
}

static int distance(struct channels color, uint32_t rgb)
{
	struct channels other = split(rgb);
	int red = color.red - other.red;
	int green = color.green - other.green;
	int blue = color.blue - other.blue;
	return 3 * red * red + 4 * green * green + 2 * blue * blue;
}

/* The cube's levels are 0, then 95 and on in steps of 40. */
static int cube_level(int value)
{
	if (value < 48)
		return 0;
	return value < 115 ? 1 : (value - 35) / 40;
}

static uint32_t nearest_of_256(uint32_t rgb)
{
	struct channels color = split(rgb);
	int cube = CUBE_START + 36 * cube_level(color.red) + 6 * cube_level(color.green) +
	           cube_level(color.blue);
	int mean = (color.red + color.green + color.blue) / 3;
	int grey = GREYS_START + MIN(MAX(mean - 3, 0) / 10, GREY_COUNT - 1);
	return distance(color, palette_default(grey)) < distance(color, palette_default(cube))
	               ? grey
	               : cube;
}

/* By hue and not by distance, which would turn every pastel into grey. */
static int nearest_of_16(uint32_t rgb)
{
	struct channels color = split(rgb);
	int high = MAX(color.red, MAX(color.green, color.blue));
	int low = MIN(color.red, MIN(color.green, color.blue));
	int middle = (high + low) / 2;
	if (high - low >= 48) {
		int hue = (color.red > middle) | (color.green > middle) << 1 |
		          (color.blue > middle) << 2;
		return high >= 0xe8 ? hue | BRIGHT : hue;
	}
	if (middle < 0x48)
		return BLACK;
	if (middle < 0xa0)
		return DARK_GREY;
	return middle < 0xe8 ? LIGHT_GREY : WHITE;
}

static uint32_t reduce(uint32_t color, enum color_depth depth)
{
	bool basic = (color & COLOR_INDEXED) && (color & COLOR_VALUE_MASK) < CUBE_START;
	if (color == COLOR_DEFAULT || basic || depth == DEPTH_24_BIT)
		return color;
	if (depth == DEPTH_256)
		return color & COLOR_RGB ? COLOR_INDEXED | nearest_of_256(to_rgb(color)) : color;
	return COLOR_INDEXED | nearest_of_16(to_rgb(color));
}

static void drop_bright_colors(struct style *style)
{
	if (style->foreground == (COLOR_INDEXED | DARK_GREY)) {
		style->foreground = COLOR_INDEXED | LIGHT_GREY;
		style->attributes |= ATTRIBUTE_DIM;
	} else if (style->foreground & BRIGHT) {
		style->foreground &= ~BRIGHT;
		style->attributes |= ATTRIBUTE_BOLD;
	}
	style->background &= ~BRIGHT;
}

static void reduce_colors(struct style *style, enum color_depth depth)
{
	style->foreground = reduce(style->foreground, depth);
	style->background = reduce(style->background, depth);
	style->underline_color = reduce(style->underline_color, depth);
	if (depth == DEPTH_8)
		drop_bright_colors(style);
}

/* Text that could be read stays readable, even where its two colours have become one. */
static void keep_readable(struct style *style, struct style before)
{
	if (style->foreground != style->background || before.foreground == before.background ||
	    distance(split(to_rgb(before.foreground)), to_rgb(before.background)) <
	            READABLE_DISTANCE)
		return;
	bool light = color_brightness(to_rgb(style->background)) > 128;
	style->foreground = COLOR_INDEXED | (light ? BLACK : LIGHT_GREY);
}

struct style style_for_blocks(struct style style, const struct capabilities *capabilities)
{
	if (capabilities->depth != DEPTH_NONE)
		reduce_colors(&style, capabilities->depth);
	return style;
}

/* Dark text on a light colour is how programs mark a selection or a bar: keep that visible. */
static void drop_colors(struct style *style)
{
	if (style->background != COLOR_DEFAULT) {
		int text = style->foreground == COLOR_DEFAULT
		                   ? 96
		                   : color_brightness(to_rgb(style->foreground));
		if (color_brightness(to_rgb(style->background)) > text)
			style->attributes ^= ATTRIBUTE_REVERSE;
	}
	style->foreground = style->background = COLOR_DEFAULT;
}

struct style style_degrade(struct style style, const struct capabilities *capabilities)
{
	struct style before = style;
	if (capabilities->depth == DEPTH_NONE) {
		drop_colors(&style);
	} else {
		reduce_colors(&style, capabilities->depth);
		keep_readable(&style, before);
	}
	if (!capabilities->underline_styles || capabilities->depth > DEPTH_256)
		style.underline_color = COLOR_DEFAULT;
	if (!capabilities->underline_styles && style.underline != UNDERLINE_NONE)
		style.underline = UNDERLINE_SINGLE;
	if (!capabilities->italics)
		style.attributes &= ~ATTRIBUTE_ITALIC;
	if (!capabilities->tolerant)
		style.link = 0;
	return style;
}
