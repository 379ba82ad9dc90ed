/* A picture is an image laid out on a rectangle of cells. It is a plain value. */
#pragma once

#include "term/model/types.h"
#include "term/pictures/image.h"

enum {
	PICTURE_MAX_COLS = TERMINAL_MAX_SIZE,
	/* A few bytes can ask for a picture, so they must not scroll much. */
	PICTURE_MAX_ROWS = 256,
};

struct pixel_box {
	uint32_t x, y, width, height;
};

/* All that decides how a picture looks. */
struct picture_layout {
	uint32_t image;
	struct pixel_box source; /* the part of the image that shows */
	struct pixel_box target; /* where that goes, were the cells of the following size */
	uint32_t cell_width, cell_height;
	uint32_t cols, rows;
};

/* It holds nothing but uint32_t, and snapshots write those in order. */
struct picture {
	struct picture_layout layout;
	/* The rest is for the kitty protocol, by which a program can delete a picture again. */
	uint32_t is_kitty;
	uint32_t name, placement; /* its ids for the image and the picture, or 0 */
	uint32_t z_index;
};

/* What a program asks for. Zero-filled, it is the whole image at its own size. */
struct picture_request {
	struct pixel_box source;
	uint32_t left, top;     /* pixels left free in the first cell */
	uint64_t width, height; /* in pixels; one that is 0 follows from the other */
	bool keeps_shape;       /* given both, it fits inside them, and is not stretched */
};

/* What is too large for PICTURE_MAX_COLS and PICTURE_MAX_ROWS is scaled down. */
struct picture_layout picture_lay_out(const struct image *image, struct cell_size cell,
                                      struct picture_request request);
/* Whether a layout that came from outside is one that can be drawn with this image. */
bool picture_layout_is_valid(const struct picture_layout *layout, const struct image *image);
