#include "term/emulate/colors.h"

#include <stdlib.h>

enum {
	OSC_PALETTE = 4,
	OSC_FOREGROUND =
		10, /* then the background and the cursor, as their slots follow each other */
	OSC_CURSOR = 12,
	OSC_RESET = 100, /* added to each of those */
	MAX_FIELDS = 256,
};

uint32_t colors_get(const struct terminal *terminal, int slot)
{
	const struct terminal_colors *outer = &terminal->colors;
	const uint32_t named[] = {outer->foreground, outer->background, outer->cursor};
	if (terminal->changed_colors && terminal->changed_colors[slot] != COLOR_DEFAULT)
		return terminal->changed_colors[slot] & COLOR_VALUE_MASK;
	if (slot >= COLOR_SLOT_FOREGROUND)
		return named[slot - COLOR_SLOT_FOREGROUND];
	return slot < (int)COUNT_OF(outer->palette) ? outer->palette[slot] : palette_default(slot);
}

static void change(struct terminal *terminal, int slot, uint32_t color)
{
	if (!terminal->changed_colors && color != COLOR_DEFAULT)
		terminal->changed_colors = xcalloc(COLOR_SLOT_COUNT, sizeof(uint32_t));
	if (terminal->changed_colors)
		terminal->changed_colors[slot] = color;
}

void colors_reset(struct terminal *terminal)
{
	free(terminal->changed_colors);
	terminal->changed_colors = NULL;
}

/* The sequence that sets a colour is also the one that reports it. */
static void append_color(const struct terminal *terminal, int slot, bool ends_with_bell,
                         struct buffer *out)
{
	uint32_t rgb = colors_get(terminal, slot);
	if (slot < COLOR_SLOT_FOREGROUND)
		buffer_printf(out, "\033]%d;%d;", OSC_PALETTE, slot);
	else
		buffer_printf(out, "\033]%d;", OSC_FOREGROUND + slot - COLOR_SLOT_FOREGROUND);
	buffer_printf(out, "rgb:%04x/%04x/%04x%s", (rgb >> 16) * 0x101, ((rgb >> 8) & 0xff) * 0x101,
	              (rgb & 0xff) * 0x101, ends_with_bell ? "\a" : "\033\\");
}

void colors_append_changes(const struct terminal *terminal, struct buffer *out)
{
	for (int slot = 0; terminal->changed_colors && slot < COLOR_SLOT_COUNT; slot++) {
		if (terminal->changed_colors[slot] != COLOR_DEFAULT)
			append_color(terminal, slot, false, out);
	}
}

/* Takes a palette index off `fields`. Negative if it is none. */
static int take_index(struct span *fields)
{
	int index = field_number(field_take(fields, ';'));
	return index < COLOR_SLOT_FOREGROUND ? index : -1;
}

static void reset_palette(struct terminal *terminal, struct span indexes)
{
	for (int slot = 0; indexes.length == 0 && slot < COLOR_SLOT_FOREGROUND; slot++)
		change(terminal, slot, COLOR_DEFAULT);
	while (indexes.length > 0) {
		int slot = take_index(&indexes);
		if (slot >= 0)
			change(terminal, slot, COLOR_DEFAULT);
	}
}

void colors_run_osc(struct terminal *terminal, int number, struct span fields, bool ends_with_bell,
                    struct buffer *reply)
{
	int named = number % OSC_RESET - OSC_FOREGROUND + COLOR_SLOT_FOREGROUND;
	bool is_named = named >= COLOR_SLOT_FOREGROUND && named < COLOR_SLOT_COUNT;
	if (number == OSC_RESET + OSC_PALETTE)
		reset_palette(terminal, fields);
	else if (is_named && number / OSC_RESET == 1)
		change(terminal, named, COLOR_DEFAULT);
	if (number != OSC_PALETTE && !(is_named && number <= OSC_CURSOR))
		return;

	for (int i = 0; i < MAX_FIELDS && fields.length > 0; i++) {
		int slot = is_named ? named + i : take_index(&fields);
		struct span value = field_take(&fields, ';');
		uint32_t rgb;
		if (slot < 0 || slot >= COLOR_SLOT_COUNT)
			continue;
		if (span_equals(value, "?"))
			append_color(terminal, slot, ends_with_bell, reply);
		else if (color_parse(value, &rgb))
			change(terminal, slot, COLOR_RGB | rgb);
	}
}
