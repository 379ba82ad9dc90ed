/*
 * The kitty protocol's Unicode placeholders: text that stands for a tile. Its colour names an
 * image, and up to three combining marks give the row, the column and the name's top byte.
 */
#pragma once

#include "term/model/tile.h"

enum {
	PLACEHOLDER = 0x10eeee,
	PLACEHOLDER_MARKS = 297,
};

/* The mark for a number below PLACEHOLDER_MARKS. */
uint32_t placeholder_mark(int number);

/*
 * False unless the grapheme is a placeholder. What it leaves out follows from the placeholder to
 * its left: pass that in `tile`, or zeros. The tile that comes out has the image's name as its
 * picture.
 */
bool placeholder_read(struct span grapheme, uint32_t foreground, struct picture_tile *tile);
