/*
 * Images to pixels and back, through libraries that are loaded when first needed. Decoding takes
 * long, and may be done on any thread.
 */
#pragma once

#include "base/error.h"
#include "tty/pictures/bitmap.h"

/* Into a bitmap of the size that the image claims. What the bytes leave out stays transparent. */
bool image_decode(const struct image *image, struct bitmap *bitmap, struct error *error);

/* Adds a part of a bitmap as a PNG file. */
bool bitmap_encode_png(const struct bitmap *bitmap, struct pixel_box box, struct buffer *out,
                       struct error *error);
