#include "term/pictures/image.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	/* Each costs a pass over all the pixels. Encoders write about ten. */
	JPEG_MAX_SCANS = 100,
	SIXEL_HEIGHT = 6,
	SIXEL_COLORS = 256,
	SIXEL_MAX_NUMBERS = 5,
	/* Each colour of a row paints over it again, and a few bytes can ask for a whole row. */
	SIXEL_MAX_PAINTED = IMAGE_MAX_PIXELS,
};

struct pixel_size {
	int64_t width, height;
};

static int64_t big_endian(struct span bytes, size_t at, size_t length)
{
	int64_t number = 0;
	for (size_t i = at; i < at + length && i < bytes.length; i++)
		number = number << 8 | (uint8_t)bytes.data[i];
	return number;
}

static struct pixel_size measure_png(struct span bytes)
{
	if (!span_starts_with(span_after(bytes, 12), "IHDR"))
		return (struct pixel_size){0};
	return (struct pixel_size){big_endian(bytes, 16, 4), big_endian(bytes, 20, 4)};
}

static struct pixel_size measure_gif(struct span bytes)
{
	return (struct pixel_size){big_endian(bytes, 6, 1) | big_endian(bytes, 7, 1) << 8,
	                           big_endian(bytes, 8, 1) | big_endian(bytes, 9, 1) << 8};
}

static bool has_too_many_scans(struct span bytes)
{
	int scans = 0;
	for (const char *scan; (scan = memmem(bytes.data, bytes.length, "\xff\xda", 2)); scans++)
		bytes = span_after(bytes, (size_t)(scan - bytes.data) + 2);
	return scans > JPEG_MAX_SCANS;
}

/* Segments are a marker and a length. That of a baseline or progressive frame has the size. */
static struct pixel_size measure_jpeg(struct span bytes)
{
	for (size_t at = 2; big_endian(bytes, at, 1) == 0xff;
	     at += 2 + big_endian(bytes, at + 2, 2)) {
		int64_t marker = big_endian(bytes, at + 1, 1);
		if (marker < 0xc0 || marker > 0xc2)
			continue;
		if (has_too_many_scans(span_after(bytes, at)))
			break;
		return (struct pixel_size){big_endian(bytes, at + 7, 2),
		                           big_endian(bytes, at + 5, 2)};
	}
	return (struct pixel_size){0};
}

/* Reads the numbers after a Sixel command. False if there are too many, or one is too large. */
static bool read_sixel_numbers(struct span bytes, size_t *at, int numbers[SIXEL_MAX_NUMBERS])
{
	for (int count = 0; *at < bytes.length; ++*at) {
		char byte = bytes.data[*at];
		if (byte >= '0' && byte <= '9')
			numbers[count] = numbers[count] * 10 + (byte - '0');
		else if (byte == ';')
			count++;
		else if (byte != ' ')
			break;
		if (count == SIXEL_MAX_NUMBERS || numbers[count] > IMAGE_MAX_SIDE)
			return false;
	}
	return true;
}

static struct pixel_size measure_sixel(struct span bytes)
{
	struct pixel_size size = {0};
	int64_t x = 0, y = 0, repeat = 1, painted = 0, rasters = 0;
	for (size_t at = 0; at < bytes.length;) {
		char byte = bytes.data[at++];
		int numbers[SIXEL_MAX_NUMBERS] = {0};
		if (byte >= '?' && byte <= '~') {
			x += repeat;
			size.width = MAX(size.width, x);
			painted += byte > '?' ? repeat : 0;
			for (int bit = 0; (byte - '?') >> bit; bit++)
				size.height = MAX(size.height, y + bit + 1);
			repeat = 1;
		} else if (byte == '$' || byte == '-') {
			x = 0;
			y += byte == '-' ? SIXEL_HEIGHT : 0;
		} else if (byte < ' ' || !read_sixel_numbers(bytes, &at, numbers) ||
		           (byte == '#' && numbers[0] >= SIXEL_COLORS)) {
			return (struct pixel_size){0};
		} else if (byte == '!') {
			repeat = MAX(numbers[0], 1);
		} else if (byte == '"') {
			/* Each makes the decoder copy all that it has. */
			if (++rasters > 1)
				return (struct pixel_size){0};
			size.width = MAX(size.width, numbers[2]);
			size.height = MAX(size.height, numbers[3]);
		}
	}
	bool fits = y <= IMAGE_MAX_SIDE && size.width * y <= IMAGE_MAX_PIXELS;
	return fits && painted <= SIXEL_MAX_PAINTED ? size : (struct pixel_size){0};
}

static enum image_format format_of_file(struct span bytes)
{
	if (span_starts_with(bytes, "\x89PNG\r\n\x1a\n"))
		return IMAGE_PNG;
	if (span_starts_with(bytes, "\xff\xd8"))
		return IMAGE_JPEG;
	return span_starts_with(bytes, "GIF8") ? IMAGE_GIF : IMAGE_FILE;
}

static struct pixel_size measure(enum image_format format, struct span bytes,
                                 struct pixel_size stated)
{
	int64_t pixels = (int64_t)bytes.length / (format == IMAGE_RGB ? 3 : 4);
	switch (format) {
	case IMAGE_PNG:
		return measure_png(bytes);
	case IMAGE_JPEG:
		return measure_jpeg(bytes);
	case IMAGE_GIF:
		return measure_gif(bytes);
	case IMAGE_SIXEL:
		return measure_sixel(bytes);
	case IMAGE_RGB:
	case IMAGE_RGBA:
		return pixels >= stated.width * stated.height ? stated : (struct pixel_size){0};
	case IMAGE_ZLIB_RGB:
	case IMAGE_ZLIB_RGBA:
		return stated;
	default:
		return (struct pixel_size){0};
	}
}

uint32_t content_id(const void *bytes, size_t length)
{
	static const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
	unsigned char hash[crypto_shorthash_BYTES];
	crypto_shorthash(hash, bytes, length, key);
	uint32_t id = (uint32_t)big_endian((struct span){(char *)hash, sizeof(hash)}, 0, 4);
	return id ? id : 1;
}

struct image *image_create(enum image_format format, struct span bytes, int width, int height)
{
	if (bytes.length == 0 || bytes.length > IMAGE_MAX_BYTES)
		return NULL;
	if (format == IMAGE_FILE)
		format = format_of_file(bytes);
	struct pixel_size size = measure(format, bytes, (struct pixel_size){width, height});
	if (size.width < 1 || size.height < 1 || size.width > IMAGE_MAX_SIDE ||
	    size.height > IMAGE_MAX_SIDE || size.width * size.height > IMAGE_MAX_PIXELS)
		return NULL;
	const uint32_t facts[] = {content_id(bytes.data, bytes.length), format,
	                          (uint32_t)size.width, (uint32_t)size.height};
	struct image *image = xmalloc(sizeof(*image) + bytes.length);
	*image = (struct image){
		.holders = 1,
		.id = content_id(facts, sizeof(facts)),
		.format = format,
		.width = (int)size.width,
		.height = (int)size.height,
		.length = bytes.length,
	};
	memcpy(image->bytes, bytes.data, bytes.length);
	return image;
}

struct image *image_hold(struct image *image)
{
	image->holders++;
	return image;
}

void image_release(struct image *image)
{
	if (image && --image->holders == 0)
		free(image);
}
