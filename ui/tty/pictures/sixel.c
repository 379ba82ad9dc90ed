#include "tty/pictures/sixel.h"

#include <sixel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/library.h"

#define SIXEL_FUNCTIONS(X) \
	X(sixel_, decode_raw) \
	X(sixel_, dither_new) \
	X(sixel_, dither_initialize) \
	X(sixel_, dither_unref) \
	X(sixel_, output_new) \
	X(sixel_, output_unref) \
	X(sixel_, encode) \
	X(sixel_, allocator_new) \
	X(sixel_, allocator_unref)

static struct {
	SIXEL_FUNCTIONS(LIBRARY_POINTER)
} libsixel;

enum {
	BAND_HEIGHT = 6,
	SHORTEST_REPEAT = 4,
};

/* What libsixel decodes to. A pixel that was never painted has the last index, 255. */
struct decoded_sixel {
	unsigned char *indexes, *palette;
	int width, height, colors;
};

static bool load(struct error *error)
{
	static const char *const names[] = {SIXEL_FUNCTIONS(LIBRARY_NAME) NULL};
	return library_load(LIBSIXEL_FILE, names, &libsixel, error);
}

static bool decode(struct buffer *sequence, struct decoded_sixel *out, struct error *error)
{
	sixel_allocator_t *allocator = NULL;
	*out = (struct decoded_sixel){0};
	bool valid = SIXEL_SUCCEEDED(
			     libsixel.allocator_new(&allocator, malloc, calloc, realloc, free)) &&
	             SIXEL_SUCCEEDED(libsixel.decode_raw(
			     (unsigned char *)sequence->data, (int)sequence->length, &out->indexes,
			     &out->width, &out->height, &out->palette, &out->colors, allocator));
	libsixel.allocator_unref(allocator);
	if (!valid)
		error_set(error, ERROR_PROTOCOL, "the Sixel image is malformed");
	return valid;
}

bool sixel_read(const struct image *image, struct bitmap *bitmap, struct error *error)
{
	struct buffer sequence = {0};
	struct decoded_sixel sixel;
	buffer_append_text(&sequence, "\033Pq");
	buffer_append(&sequence, image->bytes, image->length);
	buffer_append_text(&sequence, "\033\\");
	bool valid = load(error) && decode(&sequence, &sixel, error);
	buffer_finish(&sequence);
	if (!valid)
		return false;
	for (size_t y = 0; y < (size_t)MIN(sixel.height, bitmap->height); y++) {
		for (int x = 0; x < MIN(sixel.width, bitmap->width); x++) {
			int index = sixel.indexes[y * sixel.width + x];
			if (index >= sixel.colors)
				continue;
			const uint8_t *color = &sixel.palette[(size_t)3 * index];
			bitmap->pixels[y * bitmap->width + x] =
				(struct pixel){color[0], color[1], color[2], 255};
		}
	}
	free(sixel.indexes);
	free(sixel.palette);
	return true;
}

static int collect(char *bytes, int length, void *context)
{
	buffer_append(context, bytes, length);
	return length;
}

static void encode(const struct bitmap *bitmap, uint32_t background, int colors, struct buffer *out)
{
	size_t count = (size_t)bitmap->width * bitmap->height;
	unsigned char *rgb = xcalloc(count, 3);
	for (size_t i = 0; i < 3 * count; i += 3) {
		uint32_t color = pixel_over(bitmap->pixels[i / 3], background);
		memcpy(&rgb[i], (uint8_t[]){color >> 16, color >> 8, color}, 3);
	}
	sixel_dither_t *dither = NULL;
	sixel_output_t *output = NULL;
	if (SIXEL_SUCCEEDED(libsixel.dither_new(&dither, colors, NULL)) &&
	    SIXEL_SUCCEEDED(libsixel.output_new(&output, collect, out, NULL)) &&
	    SIXEL_SUCCEEDED(libsixel.dither_initialize(
		    dither, rgb, bitmap->width, bitmap->height, SIXEL_PIXELFORMAT_RGB888,
		    SIXEL_LARGE_AUTO, SIXEL_REP_AVERAGE_PIXELS, SIXEL_QUALITY_HIGH)))
		libsixel.encode(rgb, bitmap->width, bitmap->height, 3, dither, output);
	libsixel.output_unref(output);
	libsixel.dither_unref(dither);
	free(rgb);
}

bool sixel_reduce(const struct bitmap *bitmap, uint32_t background, int colors,
                  struct indexed_bitmap *indexed, struct error *error)
{
	if (!load(error))
		return false;
	/* libsixel gives out the dithered pixels only as a whole sequence, so that is read back. */
	struct buffer sequence = {0};
	struct decoded_sixel sixel;
	encode(bitmap, background, MIN(colors, SIXEL_TRANSPARENT), &sequence);
	bool valid = decode(&sequence, &sixel, error);
	buffer_finish(&sequence);
	if (!valid)
		return false;
	*indexed = (struct indexed_bitmap){bitmap->width, xcalloc(bitmap->width, bitmap->height)};
	memcpy(indexed->palette, sixel.palette, (size_t)3 * MIN(sixel.colors, SIXEL_TRANSPARENT));
	for (size_t y = 0; y < (size_t)MIN(sixel.height, bitmap->height); y++) {
		for (int x = 0; x < MIN(sixel.width, bitmap->width); x++) {
			size_t at = y * bitmap->width + x;
			indexed->indexes[at] = pixel_is_visible(bitmap->pixels[at])
			                               ? sixel.indexes[y * sixel.width + x]
			                               : SIXEL_TRANSPARENT;
		}
	}
	free(sixel.indexes);
	free(sixel.palette);
	return true;
}

/* Each column is a bit for each pixel of the band. */
static void write_columns(const uint8_t *columns, size_t count, struct buffer *out)
{
	for (size_t x = 0, run; x < count; x += run) {
		char sixel = (char)('?' + columns[x]);
		for (run = 1; x + run < count && columns[x + run] == columns[x];)
			run++;
		if (run >= SHORTEST_REPEAT)
			buffer_printf(out, "!%zu%c", run, sixel);
		else
			buffer_append(out, (char[]){sixel, sixel, sixel}, run);
	}
}

static int percent(int level)
{
	return (level * 100 + 127) / 255;
}

static void write_palette(const struct indexed_bitmap *indexed, struct pixel_box box,
                          struct buffer *out)
{
	bool used[SIXEL_TRANSPARENT + 1] = {0};
	for (size_t y = box.y; y < box.y + box.height; y++) {
		for (size_t x = box.x; x < box.x + box.width; x++)
			used[indexed->indexes[y * indexed->width + x]] = true;
	}
	for (int index = 0; index < SIXEL_TRANSPARENT; index++) {
		const uint8_t *color = indexed->palette[index];
		if (used[index])
			buffer_printf(out, "#%d;2;%d;%d;%d", index, percent(color[0]),
			              percent(color[1]), percent(color[2]));
	}
}

void sixel_write(const struct indexed_bitmap *indexed, struct pixel_box box, struct buffer *out)
{
	/* The 1 leaves alone what is not painted, such as the rows that round up the last band. */
	buffer_printf(out, "\033P0;1q\"1;1;%u;%u", box.width, box.height);
	write_palette(indexed, box, out);
	uint8_t *columns = xcalloc(SIXEL_TRANSPARENT + 1, box.width); /* by colour */
	for (size_t top = 0; top < box.height; top += BAND_HEIGHT) {
		size_t ends[SIXEL_TRANSPARENT + 1] = {0};
		for (size_t y = top; y < MIN(top + BAND_HEIGHT, box.height); y++) {
			const uint8_t *row =
				&indexed->indexes[(box.y + y) * indexed->width + box.x];
			for (size_t x = 0; x < box.width; x++) {
				columns[(size_t)row[x] * box.width + x] |= 1 << (y - top);
				ends[row[x]] = MAX(ends[row[x]], x + 1);
			}
		}
		if (top > 0)
			buffer_append_byte(out, '-');
		for (size_t index = 0; index < SIXEL_TRANSPARENT; index++) {
			if (ends[index] == 0)
				continue;
			buffer_printf(out, "#%zu", index);
			write_columns(&columns[index * box.width], ends[index], out);
			buffer_append_byte(out, '$');
			memset(&columns[index * box.width], 0, ends[index]);
		}
	}
	free(columns);
	buffer_append_text(out, "\033\\");
}
