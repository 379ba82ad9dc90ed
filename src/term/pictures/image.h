/*
 * An image as a program sent it: encoded bytes, and the size in pixels that they claim. Nothing is
 * decoded here. An image never changes, and is freed with its last holder, on one thread.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	IMAGE_MAX_BYTES = 16 << 20,
	IMAGE_MAX_SIDE = 16384,
	IMAGE_MAX_PIXELS = 32 << 20,
};

/* Snapshots hold these numbers. */
enum image_format {
	IMAGE_FILE, /* only for image_create: whichever of the next three the bytes are */
	IMAGE_PNG,
	IMAGE_JPEG,
	IMAGE_GIF,
	IMAGE_SIXEL, /* what follows the `q` */
	IMAGE_RGB,
	IMAGE_RGBA,
	IMAGE_ZLIB_RGB,
	IMAGE_ZLIB_RGBA,
	IMAGE_FORMAT_COUNT,
};

struct image {
	int holders;
	uint32_t id; /* a hash of the rest, and never 0 */
	enum image_format format;
	int width, height;
	size_t length;
	char bytes[];
};

/*
 * Copies the bytes. The size counts only for the RGB formats: the others state their own. Returns
 * NULL if the bytes are not of that format, or are past a limit.
 */
struct image *image_create(enum image_format format, struct span bytes, int width, int height);
struct image *image_hold(struct image *image);
void image_release(struct image *image);

/* The same in every process, and never 0. */
uint32_t content_id(const void *bytes, size_t length);
