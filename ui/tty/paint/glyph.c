#include "tty/paint/glyph.h"

#include "base/alloc.h"

struct glyph_range {
	uint32_t first, last;
	char ascii;
};

static const struct glyph_range *find(const struct glyph_range *ranges, size_t count,
                                      uint32_t glyph)
{
	for (size_t i = 0; i < count; i++) {
		if (glyph >= ranges[i].first && glyph <= ranges[i].last)
			return &ranges[i];
	}
	return NULL;
}

bool glyph_width_is_certain(uint32_t glyph)
{
	/* Blocks that were complete, and their widths agreed, long before emoji. */
	static const struct glyph_range settled[] = {
		{0x0000, 0x00ac}, {0x00ae, 0x02ff}, /* Latin, but for the soft hyphen */
		{0x2500, 0x25fc},                   /* boxes, blocks and shapes */
		{0x4e00, 0x9fa5},                   /* ideographs */
		{0x0391, 0x03c9}, {0x0400, 0x045f}, /* Greek, Cyrillic */
		{0x2010, 0x2027}, {0x2190, 0x2193}, /* punctuation, arrows */
		{0x2800, 0x28ff},                   /* Braille */
		{0x3000, 0x3011}, {0x3041, 0x3093}, {0x30a1, 0x30fe}, /* kana */
		{0xac00, 0xd7a3}, {0xff01, 0xff5e},                   /* Hangul, wide ASCII */
	};
	return find(settled, COUNT_OF(settled), glyph) != NULL;
}

char glyph_to_ascii(uint32_t codepoint)
{
	/* The first match counts. */
	static const struct glyph_range lookalikes[] = {
		{0x00a0, 0x00a0, ' '},  {0x00b7, 0x00b7, '.'}, {0x2010, 0x2015, '-'},
		{0x2018, 0x201b, '\''}, {0x201c, 0x201f, '"'}, {0x2022, 0x2022, '*'},
		{0x2026, 0x2026, '~'},  {0x2190, 0x2190, '<'}, {0x2191, 0x2191, '^'},
		{0x2192, 0x2192, '>'},  {0x2193, 0x2193, 'v'}, {0x2500, 0x2501, '-'},
		{0x2502, 0x2503, '|'},  {0x2550, 0x2550, '='}, {0x2551, 0x2551, '|'},
		{0x2504, 0x257f, '+'},  {0x2580, 0x259f, '#'}, {0x25b6, 0x25bb, '>'},
		{0x25cb, 0x25cb, 'o'},  {0x25a0, 0x25ff, '*'}, {0x2800, 0x28ff, ':'},
	};
	if (codepoint < 0x80)
		return (char)codepoint;
	const struct glyph_range *range = find(lookalikes, COUNT_OF(lookalikes), codepoint);
	return range ? range->ascii : '?';
}
