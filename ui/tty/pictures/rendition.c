#include "tty/pictures/rendition.h"

#include <stdlib.h>

#include "base/encoding.h"
#include "tty/pictures/codecs.h"

enum {
	KITTY_BYTES_PER_SEQUENCE = 3072
};

static bool make_for_method(struct rendition *rendition, const struct bitmap *image,
                            struct error *error)
{
	const struct picture_settings *settings = &rendition->settings;
	if (settings->method == PICTURES_BLOCKS)
		return true;
	struct bitmap pixels = bitmap_of_picture(image, &rendition->layout, settings->cell);
	if (settings->method == PICTURES_ITERM2) {
		rendition->pixels = pixels;
		return true;
	}
	struct pixel_box whole = {0, 0, pixels.width, pixels.height};
	bool made = settings->method == PICTURES_SIXEL
	                    ? sixel_reduce(&pixels, settings->background, settings->sixel_colors,
	                                   &rendition->indexed, error)
	                    : bitmap_encode_png(&pixels, whole, &rendition->png, error);
	free(pixels.pixels);
	return made;
}

bool rendition_make(struct rendition *rendition, const struct image *image, struct error *error)
{
	struct bitmap decoded;
	bool made = image_decode(image, &decoded, error);
	if (made) {
		rendition->blocks =
			bitmap_of_picture(&decoded, &rendition->layout, (struct cell_size){1, 2});
		made = make_for_method(rendition, &decoded, error);
	}
	if (!made)
		rendition->settings.method = PICTURES_BLOCKS;
	free(decoded.pixels);
	return made;
}

void rendition_finish(struct rendition *rendition)
{
	free(rendition->blocks.pixels);
	buffer_finish(&rendition->png);
	free(rendition->indexed.indexes);
	free(rendition->pixels.pixels);
}

static uint32_t block_color(const struct rendition *rendition, int x, int y)
{
	struct pixel pixel = rendition->blocks.pixels[(size_t)y * rendition->blocks.width + x];
	return pixel_is_visible(pixel)
	               ? COLOR_RGB | pixel_over(pixel, rendition->settings.background)
	               : COLOR_DEFAULT;
}

struct cell rendition_block(const struct rendition *rendition, struct picture_tile tile)
{
	if (!rendition->blocks.pixels)
		return (struct cell){u'░', 1, {.attributes = ATTRIBUTE_DIM}};
	uint32_t upper = block_color(rendition, tile.col, 2 * tile.row);
	uint32_t lower = block_color(rendition, tile.col, 2 * tile.row + 1);
	if (upper == lower)
		return (struct cell){0, 1, {.background = upper}};
	return lower ? (struct cell){u'▄', 1, {lower, upper}} : (struct cell){u'▀', 1, {upper}};
}

/* Placeholders are for tmux, which passes on only what is wrapped, with each ESC doubled. */
static void write_kitty(const struct rendition *rendition, const char *keys, struct span bytes,
                        struct buffer *out)
{
	bool wrapped = rendition->settings.method == PICTURES_PLACEHOLDERS;
	buffer_printf(out, "%s\033_Gq=2,%s;", wrapped ? "\033Ptmux;\033" : "", keys);
	base64_encode(out, bytes);
	buffer_append_text(out, wrapped ? "\033\033\\\033\\" : "\033\\");
}

void rendition_send(const struct rendition *rendition, struct buffer *out)
{
	struct buffer keys = {0};
	buffer_printf(&keys, "f=100,i=%u,", rendition->number);
	if (rendition->settings.method == PICTURES_PLACEHOLDERS)
		buffer_printf(&keys, "a=T,U=1,c=%u,r=%u,", rendition->layout.cols,
		              rendition->layout.rows);
	for (struct span rest = buffer_span(&rendition->png); rest.length > 0;) {
		struct span piece = span_first(rest, KITTY_BYTES_PER_SEQUENCE);
		rest = span_after(rest, piece.length);
		buffer_printf(&keys, "m=%d", rest.length > 0);
		write_kitty(rendition, keys.data, piece, out);
		buffer_truncate(&keys, 0);
	}
	buffer_finish(&keys);
}

void rendition_unsend(const struct rendition *rendition, struct buffer *out)
{
	char *keys = xasprintf("a=d,d=I,i=%u", rendition->number);
	write_kitty(rendition, keys, span_of(""), out);
	free(keys);
}

static void write_iterm2(const struct rendition *rendition, struct pixel_box box, int cols,
                         int rows, struct buffer *out)
{
	struct buffer png = {0};
	struct error error;
	if (bitmap_encode_png(&rendition->pixels, box, &png, &error)) {
		buffer_printf(out,
		              "\033]1337;File=inline=1;size=%zu;width=%d;height=%d;"
		              "preserveAspectRatio=0:",
		              png.length, cols, rows);
		base64_encode(out, buffer_span(&png));
		buffer_append_byte(out, '\a');
	}
	buffer_finish(&png);
}

void rendition_draw(const struct rendition *rendition, struct picture_tile first, int cols,
                    int rows, struct buffer *out)
{
	struct cell_size cell = rendition->settings.cell;
	struct pixel_box box = {first.col * cell.width, first.row * cell.height, cols * cell.width,
	                        rows * cell.height};
	if (rendition->settings.method == PICTURES_SIXEL)
		sixel_write(&rendition->indexed, box, out);
	else if (rendition->settings.method == PICTURES_ITERM2)
		write_iterm2(rendition, box, cols, rows, out);
	else
		buffer_printf(out, "\033_Gq=2,a=p,C=1,i=%u,x=%u,y=%u,w=%u,h=%u,c=%d,r=%d\033\\",
		              rendition->number, box.x, box.y, box.width, box.height, cols, rows);
}
