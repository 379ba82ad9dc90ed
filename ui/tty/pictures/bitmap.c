#include "tty/pictures/bitmap.h"

#include <sys/param.h>

enum {
	FAINTEST_ALPHA = 16
};

struct bitmap bitmap_create(int width, int height)
{
	return (struct bitmap){width, height,
	                       xcalloc((size_t)width * height, sizeof(struct pixel))};
}

static struct pixel average(const struct bitmap *image, struct pixel_box box)
{
	uint64_t red = 0, green = 0, blue = 0, alpha = 0;
	for (size_t y = box.y; y < box.y + box.height; y++) {
		const struct pixel *pixel = &image->pixels[y * image->width + box.x];
		if (box.width == 1 && box.height == 1)
			return *pixel;
		for (const struct pixel *end = pixel + box.width; pixel < end; pixel++) {
			red += (uint64_t)pixel->red * pixel->alpha;
			green += (uint64_t)pixel->green * pixel->alpha;
			blue += (uint64_t)pixel->blue * pixel->alpha;
			alpha += pixel->alpha;
		}
	}
	if (alpha == 0)
		return (struct pixel){0};
	return (struct pixel){red / alpha, green / alpha, blue / alpha,
	                      alpha / ((uint64_t)box.width * box.height)};
}

static uint32_t scale(uint64_t length, uint32_t to, uint32_t from)
{
	return (uint32_t)(length * to / from);
}

static struct pixel_box scale_target(const struct picture_layout *layout, struct cell_size cell)
{
	struct pixel_box box = layout->target;
	return (struct pixel_box){
		scale(box.x, cell.width, layout->cell_width),
		scale(box.y, cell.height, layout->cell_height),
		MAX(scale(box.width, cell.width, layout->cell_width), 1),
		MAX(scale(box.height, cell.height, layout->cell_height), 1),
	};
}

struct bitmap bitmap_of_picture(const struct bitmap *image, const struct picture_layout *layout,
                                struct cell_size cell)
{
	struct bitmap result =
		bitmap_create((int)layout->cols * cell.width, (int)layout->rows * cell.height);
	struct pixel_box from = layout->source;
	struct pixel_box to = scale_target(layout, cell);
	for (size_t y = 0; y < to.height; y++) {
		struct pixel *row = &result.pixels[(to.y + y) * result.width + to.x];
		uint32_t top = scale(y, from.height, to.height);
		uint32_t height = MAX(scale(y + 1, from.height, to.height) - top, 1);
		for (size_t x = 0; x < to.width; x++) {
			uint32_t left = scale(x, from.width, to.width);
			uint32_t width = MAX(scale(x + 1, from.width, to.width) - left, 1);
			row[x] = average(image, (struct pixel_box){from.x + left, from.y + top,
			                                           width, height});
		}
	}
	return result;
}

bool pixel_is_visible(struct pixel pixel)
{
	return pixel.alpha >= FAINTEST_ALPHA;
}

static uint32_t mix(uint32_t top, uint32_t alpha, uint32_t background, int shift)
{
	return (top * alpha + (background >> shift & 0xff) * (255 - alpha)) / 255 << shift;
}

uint32_t pixel_over(struct pixel pixel, uint32_t background)
{
	return mix(pixel.red, pixel.alpha, background, 16) |
	       mix(pixel.green, pixel.alpha, background, 8) |
	       mix(pixel.blue, pixel.alpha, background, 0);
}
