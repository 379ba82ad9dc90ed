#include "term/storage/record.h"

#include "term/storage/line_edit.h"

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
	CHARACTER_SIZE = 3,
};

size_t record_max_size(const struct line *line)
{
	size_t glyph = line->clusters.length > 0 ? 2 + GRAPHEME_MAX_LENGTH : CHARACTER_SIZE;
	return sizeof(struct record_header) + line->length * (1 + sizeof(struct style) + glyph);
}

static uint8_t *pack_style(uint8_t *out, const struct style *before, const struct style *style)
{
	uint32_t old_words[STYLE_WORDS];
	uint32_t words[STYLE_WORDS];
	memcpy(old_words, before, sizeof(old_words));
	memcpy(words, style, sizeof(words));
	uint8_t *item = out++;
	unsigned changed = 0;
	for (unsigned i = 0; i < STYLE_WORDS; i++) {
		unsigned differs = words[i] != old_words[i];
		memcpy(out, &words[i], sizeof(words[i]));
		out += differs * sizeof(words[i]);
		changed |= differs << i;
	}
	*item = ITEM_STYLE | changed;
	return out;
}

static const uint8_t *unpack_style(const uint8_t *in, struct style *style)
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

static uint8_t *pack_glyph(uint8_t *out, const struct line *line, int col)
{
	uint32_t glyph = line->cells[col].glyph;
	bool wide = line->cells[col].width == 2;
	if (glyph < GLYPH_CLUSTER) {
		out[0] = ITEM_CHARACTER | (wide ? ITEM_WIDE : 0) | glyph >> 16;
		out[1] = glyph >> 8;
		out[2] = glyph;
		return out + CHARACTER_SIZE;
	}
	char scratch[UTF8_MAX_LENGTH];
	struct span text = line_cell_text(line, col, scratch);
	out[0] = wide ? ITEM_WIDE_CLUSTER : ITEM_NARROW_CLUSTER;
	out[1] = text.length;
	memcpy(out + 2, text.data, text.length);
	return out + 2 + text.length;
}

/* Without the empty cells in the default style that may end it. */
static int visible_length(const struct line *line, int text_length)
{
	int length = line->length;
	while (length > text_length && line->cells[length - 1].style.background == COLOR_DEFAULT)
		length--;
	return length;
}

struct record_header record_pack(const struct line *line, uint8_t *record)
{
	int text_length = line_text_length(line);
	int length = visible_length(line, text_length);
	const struct cell *cells = line->cells;
	uint8_t *out = record + sizeof(struct record_header);
	struct style style = {0};
	bool has_wide = false;
	for (int col = 0; col < length; col++) {
		if (!style_equals(&cells[col].style, &style)) {
			out = pack_style(out, &style, &cells[col].style);
			style = cells[col].style;
		}
		if (cells[col].glyph < ITEM_CHARACTER) {
			*out++ = cells[col].glyph;
			continue;
		}
		out = pack_glyph(out, line, col);
		has_wide |= cells[col].width == 2;
		col += cells[col].width - 1;
	}
	struct record_header header = {
		.size = out - record,
		.has_wide = has_wide,
		.flags = line->flags,
		.text_length = text_length,
		.output_end = line->output_end < UINT16_MAX ? line->output_end : UINT16_MAX,
	};
	memcpy(record, &header, sizeof(header));
	return header;
}

static bool is_style(uint8_t item)
{
	return (item & 0xf0) == ITEM_STYLE;
}

static bool is_cluster(uint8_t item)
{
	return item == ITEM_NARROW_CLUSTER || item == ITEM_WIDE_CLUSTER;
}

static int glyph_width(uint8_t item)
{
	return item >= (ITEM_CHARACTER | ITEM_WIDE) || item == ITEM_WIDE_CLUSTER ? 2 : 1;
}

static size_t glyph_size(const uint8_t *item)
{
	if (*item >= ITEM_CHARACTER)
		return CHARACTER_SIZE;
	return is_cluster(*item) ? 2 + item[1] : 1;
}

static uint32_t unpack_glyph(const uint8_t *item, struct line *line)
{
	if (*item >= ITEM_CHARACTER)
		return (item[0] & (ITEM_WIDE - 1)) << 16 | item[1] << 8 | item[2];
	if (is_cluster(*item))
		return line_add_cluster(line, (struct span){(const char *)item + 2, item[1]});
	return *item;
}

void record_unpack(const uint8_t *record, int skip, int count, struct line *line)
{
	if (count <= 0)
		return;
	const uint8_t *in = record + sizeof(struct record_header);
	const uint8_t *end = record + record_header(record).size;
	int start = line->length;
	/* One cell more, for a wide character on a screen of one column. */
	struct cell *cells = line_open(line, start, count + 1);
	struct style style = {0};
	int col = -skip;
	line->length = start;
	while (in < end && col < count) {
		if (is_style(*in))
			in = unpack_style(in, &style);
		int width = glyph_width(*in);
		if (col >= 0) {
			cells[col] = (struct cell){unpack_glyph(in, line), width, style};
			if (width == 2)
				cells[col + 1] = (struct cell){.style = style};
			line->length += width;
		}
		in += glyph_size(in);
		col += width;
	}
}

struct record_cutter record_cutter(const uint8_t *record)
{
	return (struct record_cutter){.next = record + sizeof(struct record_header)};
}

bool record_splits_wide(struct record_cutter *cutter, int col)
{
	while (cutter->col < col) {
		struct style ignored;
		if (is_style(*cutter->next))
			cutter->next = unpack_style(cutter->next, &ignored);
		cutter->col += glyph_width(*cutter->next);
		cutter->next += glyph_size(cutter->next);
	}
	return cutter->col > col;
}
