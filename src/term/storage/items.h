/* The items that a record is made of: a style, or a glyph with its width. */
#pragma once

#include "term/model/line.h"

/* An item's first byte is 0 for an empty cell, a printable ASCII character, or one of these. */
enum {
	ITEM_NARROW_CLUSTER = 0x01, /* then a length and the text */
	ITEM_WIDE_CLUSTER = 0x02,
	ITEM_STYLE = 0x10,     /* with a bit for each word of the style that follows */
	ITEM_CHARACTER = 0x80, /* with ITEM_WIDE and the top bits; two more bytes follow */
	ITEM_WIDE = 0x40,
};

enum {
	STYLE_WORDS = sizeof(struct style) / sizeof(uint32_t),
	STYLE_MAX_SIZE = 1 + sizeof(struct style),
	CHARACTER_SIZE = 3,
	CLUSTER_MAX_SIZE = 2 + GRAPHEME_MAX_LENGTH,
};

/*
 * Each that writes returns the end of what it wrote. This one writes what differs from `current`,
 * which may be nothing, and brings that up to date.
 */
static inline uint8_t *item_put_style(uint8_t *out, struct style *current,
                                      const struct style *style)
{
	uint8_t *end = out + 1;
	unsigned changed = 0;
#pragma GCC unroll 4
	for (unsigned i = 0; i < STYLE_WORDS; i++) {
		uint32_t word, old_word;
		memcpy(&word, (const char *)style + i * sizeof(word), sizeof(word));
		memcpy(&old_word, (char *)current + i * sizeof(word), sizeof(word));
		if (word == old_word)
			continue;
		memcpy((char *)current + i * sizeof(word), &word, sizeof(word));
		memcpy(end, &word, sizeof(word));
		end += sizeof(word);
		changed |= 1U << i;
	}
	if (changed == 0)
		return out;
	*out = ITEM_STYLE | changed;
	return end;
}

static inline const uint8_t *item_read_style(const uint8_t *in, struct style *style)
{
	unsigned changed = *in++;
	for (unsigned i = 0; i < STYLE_WORDS; i++) {
		if (changed & (1U << i)) {
			memcpy((char *)style + i * sizeof(uint32_t), in, sizeof(uint32_t));
			in += sizeof(uint32_t);
		}
	}
	return in;
}

static inline uint8_t *item_put_character(uint8_t *out, uint32_t codepoint, int width)
{
	out[0] = ITEM_CHARACTER | (width == 2 ? ITEM_WIDE : 0) | codepoint >> 16;
	out[1] = codepoint >> 8;
	out[2] = codepoint;
	return out + CHARACTER_SIZE;
}

static inline uint8_t *item_put_cluster(uint8_t *out, struct span text, int width)
{
	out[0] = width == 2 ? ITEM_WIDE_CLUSTER : ITEM_NARROW_CLUSTER;
	out[1] = text.length;
	memcpy(out + 2, text.data, text.length);
	return out + 2 + text.length;
}

static inline bool item_is_style(uint8_t item)
{
	return (item & 0xf0) == ITEM_STYLE;
}

static inline bool item_is_cluster(uint8_t item)
{
	return item == ITEM_NARROW_CLUSTER || item == ITEM_WIDE_CLUSTER;
}

static inline int item_width(uint8_t item)
{
	return item >= (ITEM_CHARACTER | ITEM_WIDE) || item == ITEM_WIDE_CLUSTER ? 2 : 1;
}

static inline size_t item_size(const uint8_t *item)
{
	if (*item >= ITEM_CHARACTER)
		return CHARACTER_SIZE;
	return item_is_cluster(*item) ? 2 + item[1] : 1;
}

static inline uint32_t item_character(const uint8_t *item)
{
	if (*item < ITEM_CHARACTER)
		return *item;
	return (item[0] & (ITEM_WIDE - 1)) << 16 | item[1] << 8 | item[2];
}

static inline struct span item_cluster(const uint8_t *item)
{
	return (struct span){(const char *)item + 2, item[1]};
}

/* Makes the last item a cluster with one more character, unless it is as long as they get. */
static inline uint8_t *item_add_mark(uint8_t *item, struct span mark)
{
	if (!item_is_cluster(*item)) {
		char text[UTF8_MAX_LENGTH];
		item_put_cluster(item, (struct span){text, utf8_write(item_character(item), text)},
		                 item_width(*item));
	}
	uint8_t *out = item + 2 + item[1];
	if (item[1] + mark.length > GRAPHEME_MAX_LENGTH)
		return out;
	item[1] += mark.length;
	for (size_t i = 0; i < mark.length; i++)
		*out++ = mark.data[i];
	return out;
}
