/* Putting pictures on the screen as cells, and taking them off it. */
#pragma once

#include "term/emulate/state.h"
#include "term/model/tile.h"

enum tiles_flag {
	TILES_KEEP_CURSOR = 1 << 0, /* nothing scrolls either: the screen's end cuts the picture */
	TILES_UNDER_TEXT = 1 << 1,  /* cells with text keep it */
	TILES_CURSOR_BELOW = 1 << 2,
};

/* From the cursor down, scrolling as text does. The cursor ends to the right of the last row. */
void tiles_place(struct terminal *terminal, const struct picture *picture, struct image *image,
                 unsigned flags);
/* Puts `first` and the tiles to its right at the cursor, which stays. */
void tiles_put(struct terminal *terminal, struct picture_tile first, int count);

/* Erases from the screen each picture that `matches` at one of its cells. */
typedef bool tile_test(const struct picture *picture, int row, int col, const void *context);
void tiles_erase(struct terminal *terminal, tile_test *matches, const void *context);

/* Adds to a line of `cols` cells the tiles that its right edge had cut off. */
void tiles_complete(const struct terminal *terminal, struct line *line, int cols);
