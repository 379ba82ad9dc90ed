/* Decoded pixels. */
#pragma once

#include "term/pictures/picture.h"

/* The colour is not multiplied by the alpha. */
struct pixel {
	uint8_t red, green, blue, alpha;
};

struct bitmap {
	int width, height;
	struct pixel *pixels; /* by rows; the owner frees them */
};

/* All transparent. */
struct bitmap bitmap_create(int width, int height);
/* The picture as it looks on cells of that size. `image` is the whole of the layout's image. */
struct bitmap bitmap_of_picture(const struct bitmap *image, const struct picture_layout *layout,
                                struct cell_size cell);

/* Whether it shows at all, where a pixel can only be opaque or absent. */
bool pixel_is_visible(struct pixel pixel);
/* Its colour on top of `background`. Both are 0xRRGGBB. */
uint32_t pixel_over(struct pixel pixel, uint32_t background);
