#include "term/parse/sgr.h"

/* How many parameters after the one at `index` are joined to it by colons. */
static int count_parts(const struct sequence *sequence, int index)
{
	return __builtin_ctzll(~((uint64_t)sequence->after_colon >> (index + 1)));
}

/* Reads `5;N` or `2;R;G;B` after `index`, in either spelling. Returns how many parameters. */
static int read_color(const struct sequence *sequence, int index, uint32_t *color)
{
	int parts = count_parts(sequence, index);
	int available = parts > 0 ? parts : sequence->count - index - 1;
	int space = sequence_get(sequence, index + 1, 0);
	int wanted = space == 2 ? 4 : space == 5 ? 2 : 1;
	if (available < wanted)
		return available;
	if (space == 5) {
		uint32_t entry = sequence_get(sequence, index + 2, 0);
		if (entry <= 0xff)
			*color = COLOR_INDEXED | entry;
	} else if (space == 2) {
		/* The standard's spelling has a colour space's id before the channels. */
		int first = index + (parts > 4 ? 3 : 2);
		uint32_t red = sequence_get(sequence, first, 0);
		uint32_t green = sequence_get(sequence, first + 1, 0);
		uint32_t blue = sequence_get(sequence, first + 2, 0);
		if ((red | green | blue) <= 0xff)
			*color = COLOR_RGB | red << 16 | green << 8 | blue;
	}
	return parts > 0 ? parts : wanted;
}

static void apply_attribute(struct style *style, int code)
{
	static const uint8_t turned_on[] = {
		[1] = ATTRIBUTE_BOLD,   [2] = ATTRIBUTE_DIM,    [3] = ATTRIBUTE_ITALIC,
		[5] = ATTRIBUTE_BLINK,  [6] = ATTRIBUTE_BLINK,  [7] = ATTRIBUTE_REVERSE,
		[8] = ATTRIBUTE_HIDDEN, [9] = ATTRIBUTE_STRIKE, [53] = ATTRIBUTE_OVERLINE,
	};
	static const uint8_t turned_off[] = {
		[22] = ATTRIBUTE_BOLD | ATTRIBUTE_DIM,
		[23] = ATTRIBUTE_ITALIC,
		[25] = ATTRIBUTE_BLINK,
		[27] = ATTRIBUTE_REVERSE,
		[28] = ATTRIBUTE_HIDDEN,
		[29] = ATTRIBUTE_STRIKE,
		[55] = ATTRIBUTE_OVERLINE,
	};
	if (code < (int)COUNT_OF(turned_on))
		style->attributes |= turned_on[code];
	if (code < (int)COUNT_OF(turned_off))
		style->attributes &= ~turned_off[code];
}

static void apply_code(struct style *style, int code)
{
	if (code == 0)
		*style = (struct style){.link = style->link};
	else if (code >= 30 && code <= 37)
		style->foreground = COLOR_INDEXED | (code - 30);
	else if (code >= 40 && code <= 47)
		style->background = COLOR_INDEXED | (code - 40);
	else if (code >= 90 && code <= 97)
		style->foreground = COLOR_INDEXED | (code - 90 + 8);
	else if (code >= 100 && code <= 107)
		style->background = COLOR_INDEXED | (code - 100 + 8);
	else if (code == 39)
		style->foreground = COLOR_DEFAULT;
	else if (code == 49)
		style->background = COLOR_DEFAULT;
	else if (code == 59)
		style->underline_color = COLOR_DEFAULT;
	else if (code == 4)
		style->underline = UNDERLINE_SINGLE;
	else if (code == 21)
		style->underline = UNDERLINE_DOUBLE;
	else if (code == 24)
		style->underline = UNDERLINE_NONE;
	else
		apply_attribute(style, code);
}

void sgr_apply(struct style *style, const struct sequence *sequence)
{
	for (int i = 0; i < sequence->count; i++) {
		int code = sequence_get(sequence, i, 0);
		int parts = count_parts(sequence, i);
		if (code == 38)
			parts = read_color(sequence, i, &style->foreground);
		else if (code == 48)
			parts = read_color(sequence, i, &style->background);
		else if (code == 58)
			parts = read_color(sequence, i, &style->underline_color);
		else if (parts == 0)
			apply_code(style, code);
		else if (code == 4 && sequence_get(sequence, i + 1, 0) <= UNDERLINE_DASHED)
			style->underline = sequence_get(sequence, i + 1, 0);
		i += parts;
	}
}
