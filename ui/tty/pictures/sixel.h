/* Sixel, read and written. libsixel decodes it and chooses palettes, on one thread at a time. */
#pragma once

#include "base/error.h"
#include "tty/pictures/bitmap.h"

enum {
	SIXEL_TRANSPARENT = 255 /* the one index that has no colour */
};

struct indexed_bitmap {
	int width;
	uint8_t *indexes; /* by rows; the owner frees them */
	uint8_t palette[SIXEL_TRANSPARENT][3];
};

/* Into a transparent bitmap of the image's size. */
bool sixel_read(const struct image *image, struct bitmap *bitmap, struct error *error);

/* Reduces a bitmap to at most `colors`, as it looks on `background`. It takes long. */
bool sixel_reduce(const struct bitmap *bitmap, uint32_t background, int colors,
                  struct indexed_bitmap *indexed, struct error *error);
/* Adds the sequence that draws a part of the result at the cursor. It is quick. */
void sixel_write(const struct indexed_bitmap *indexed, struct pixel_box box, struct buffer *out);
