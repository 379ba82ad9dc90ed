#include "term/pictures/placeholder.h"

/* The protocol numbers these characters from 0: the marks of Unicode 6 that go above a letter. */
static const struct {
	uint32_t first;
	int count;
} marks[] = {
	{0x0305, 1},  {0x030d, 2},  {0x0310, 1},  {0x0312, 1},  {0x033d, 3},  {0x0346, 1},
	{0x034a, 3},  {0x0350, 3},  {0x0357, 1},  {0x035b, 1},  {0x0363, 13}, {0x0483, 5},
	{0x0592, 4},  {0x0597, 3},  {0x059c, 6},  {0x05a8, 2},  {0x05ab, 2},  {0x05af, 1},
	{0x05c4, 1},  {0x0610, 8},  {0x0657, 5},  {0x065d, 2},  {0x06d6, 7},  {0x06df, 4},
	{0x06e4, 1},  {0x06e7, 2},  {0x06eb, 2},  {0x0730, 1},  {0x0732, 2},  {0x0735, 2},
	{0x073a, 1},  {0x073d, 1},  {0x073f, 3},  {0x0743, 1},  {0x0745, 1},  {0x0747, 1},
	{0x0749, 2},  {0x07eb, 7},  {0x07f3, 1},  {0x0816, 4},  {0x081b, 9},  {0x0825, 3},
	{0x0829, 5},  {0x0951, 1},  {0x0953, 2},  {0x0f82, 2},  {0x0f86, 2},  {0x135d, 3},
	{0x17dd, 1},  {0x193a, 1},  {0x1a17, 1},  {0x1a75, 8},  {0x1b6b, 1},  {0x1b6d, 7},
	{0x1cd0, 3},  {0x1cda, 2},  {0x1ce0, 1},  {0x1dc0, 2},  {0x1dc3, 7},  {0x1dcb, 2},
	{0x1dd1, 22}, {0x1dfe, 1},  {0x20d0, 2},  {0x20d4, 4},  {0x20db, 2},  {0x20e1, 1},
	{0x20e7, 1},  {0x20e9, 1},  {0x20f0, 1},  {0x2cef, 3},  {0x2de0, 32}, {0xa66f, 1},
	{0xa67c, 2},  {0xa6f0, 2},  {0xa8e0, 18}, {0xaab0, 1},  {0xaab2, 2},  {0xaab7, 2},
	{0xaabe, 2},  {0xaac1, 1},  {0xfe20, 7},  {0x10a0f, 1}, {0x10a38, 1}, {0x1d185, 5},
	{0x1d1aa, 4}, {0x1d242, 3},
};

uint32_t placeholder_mark(int number)
{
	size_t i = 0;
	for (; number >= marks[i].count; i++)
		number -= marks[i].count;
	return marks[i].first + number;
}

/* Takes a mark off the front of `text`, and returns its number; or `fallback` if there is none. */
static int take_mark(struct span *text, int fallback)
{
	uint32_t mark = 0;
	if (text->length > 0)
		*text = span_after(*text, utf8_decode(*text, &mark));
	int number = 0;
	for (size_t i = 0; i < COUNT_OF(marks) && mark >= marks[i].first; i++) {
		if (mark < marks[i].first + marks[i].count)
			return number + (int)(mark - marks[i].first);
		number += marks[i].count;
	}
	return fallback;
}

bool placeholder_read(struct span grapheme, uint32_t foreground, struct picture_tile *tile)
{
	if (!span_starts_with(grapheme, "\U0010eeee"))
		return false;
	struct span rest = span_after(grapheme, UTF8_MAX_LENGTH);
	uint32_t name = foreground & COLOR_VALUE_MASK;
	bool follows = tile->picture != 0 && (tile->picture & COLOR_VALUE_MASK) == name;
	int row = take_mark(&rest, follows ? tile->row : 0);
	follows &= row == tile->row;
	int col = take_mark(&rest, follows ? tile->col + 1 : 0);
	uint32_t top = take_mark(&rest, follows ? (int)(tile->picture >> 24) : 0);
	*tile = (struct picture_tile){top << 24 | name, row, col % (1 << TILE_BITS)};
	return true;
}
