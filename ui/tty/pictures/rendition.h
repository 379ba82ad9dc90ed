/* A picture made ready for the outer terminal, and the bytes that draw it there. */
#pragma once

#include "base/error.h"
#include "term/model/tile.h"
#include "tty/capabilities.h"
#include "tty/pictures/sixel.h"

/* All that a rendition depends on, besides its picture. It has no padding. */
struct picture_settings {
	enum picture_method method;
	uint32_t background; /* 0xRRGGBB */
	uint16_t sixel_colors;
	struct cell_size cell;
};

struct rendition {
	struct picture_layout layout;
	struct picture_settings settings;
	uint32_t number; /* what the outer terminal knows it by: 24 bits, and not 0 */

	/* rendition_make fills in the blocks, and whichever of the others the method needs. */
	struct bitmap blocks; /* two pixels a cell; none if the image could not be decoded */
	struct buffer png;
	struct indexed_bitmap indexed;
	struct bitmap pixels;
};

/* Slow, and for any thread. If only the method fails, it becomes PICTURES_BLOCKS. */
bool rendition_make(struct rendition *rendition, const struct image *image, struct error *error);
void rendition_finish(struct rendition *rendition);

/* The text that stands in for a tile. */
struct cell rendition_block(const struct rendition *rendition, struct picture_tile tile);

/* The kitty protocol keeps pixels by number: they are sent once, and later freed. */
void rendition_send(const struct rendition *rendition, struct buffer *out);
void rendition_unsend(const struct rendition *rendition, struct buffer *out);
/* Draws `cols` by `rows` tiles from `first` on, at the cursor, whose place is unknown afterwards.
 */
void rendition_draw(const struct rendition *rendition, struct picture_tile first, int cols,
                    int rows, struct buffer *out);
