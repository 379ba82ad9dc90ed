#include "cli/commands/code/picture.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "term/pictures/placeholder.h"
#include "tty/device/ask.h"
#include "tty/paint/pen.h"
#include "tty/pictures/rendition.h"

enum {
	/* Charts are drawn for paper, and some leave it transparent. */
	BACKGROUND = 0xffffff,
	MAX_NUMBER = 0xffffff,
	SPARE_ROWS = 3, /* for the command above it, and the prompt below */
};

static void ask_terminal(struct graphics_support *graphics)
{
	struct buffer questions = {0}, replies = {0};
	graphics_ask(&questions);
	tty_ask(buffer_text(&questions), &replies);
	for (const char *reply = strchr(buffer_text(&replies), '\033'), *next; reply;
	     reply = next) {
		next = strchr(reply + 1, '\033');
		graphics_read_reply(graphics, (struct span){reply, next ? (size_t)(next - reply)
		                                                        : strlen(reply)});
	}
	buffer_finish(&questions);
	buffer_finish(&replies);
}

/* At its own size if the window has room, but blocks are so coarse that they fill the window. */
static struct picture_layout lay_out(const struct image *image, struct cell_size cell, bool fills)
{
	struct winsize window = {0};
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	int cols = MIN(window.ws_col ? window.ws_col : 80, PLACEHOLDER_MARKS);
	int rows = MAX((window.ws_row ? window.ws_row : 24) - SPARE_ROWS, 1);
	struct picture_request request = {
		.width = MIN(fills ? INT_MAX : image->width, cols * cell.width),
		.height = MIN(fills ? INT_MAX : image->height, rows * cell.height),
		.keeps_shape = true};
	return picture_lay_out(image, cell, request);
}

static void write_as_text(const struct rendition *rendition, struct pen *pen)
{
	for (int row = 0; row < (int)rendition->layout.rows; row++) {
		for (int col = 0; col < (int)rendition->layout.cols; col++) {
			if (rendition->settings.method == PICTURES_PLACEHOLDERS) {
				pen_set_style(pen, &(struct style){COLOR_RGB | rendition->number});
				utf8_append(pen->out, PLACEHOLDER);
				utf8_append(pen->out, placeholder_mark(row));
				utf8_append(pen->out, placeholder_mark(col));
			} else {
				struct cell cell = rendition_block(
					rendition, (struct picture_tile){0, row, col});
				pen_set_style(pen, &cell.style);
				utf8_append(pen->out, cell.glyph ? cell.glyph : ' ');
			}
		}
		pen_set_style(pen, &(struct style){0});
		buffer_append_byte(pen->out, '\n');
	}
}

/* Terminals differ in where they leave the cursor, so the rows are made first. */
static void write_as_pixels(const struct rendition *rendition, struct buffer *out)
{
	int rows = (int)rendition->layout.rows;
	for (int row = 0; row < rows; row++)
		buffer_append_byte(out, '\n');
	buffer_printf(out, "\0337\033[%dA", rows);
	rendition_draw(rendition, (struct picture_tile){0}, (int)rendition->layout.cols, rows, out);
	buffer_append_text(out, "\0338");
}

static void print_rendition(const struct rendition *rendition, struct capabilities *capabilities)
{
	enum picture_method method = rendition->settings.method;
	struct buffer out = {0};
	if (method == PICTURES_PLACEHOLDERS)
		capabilities->depth = DEPTH_24_BIT;
	if (method == PICTURES_KITTY || method == PICTURES_PLACEHOLDERS)
		rendition_send(rendition, &out);
	if (method == PICTURES_BLOCKS || method == PICTURES_PLACEHOLDERS)
		write_as_text(rendition, &(struct pen){.capabilities = capabilities, .out = &out});
	else
		write_as_pixels(rendition, &out);
	fwrite(out.data, 1, out.length, stdout);
	fflush(stdout);
	buffer_finish(&out);
}

bool picture_print(struct span file, struct graphics_support *graphics)
{
	struct capabilities capabilities;
	struct error ignored;
	if (!capabilities_detect(&capabilities, &ignored))
		return false;
	struct image *image = image_create(IMAGE_FILE, file, 0, 0);
	if (!image)
		return false;
	if (capabilities.reports_settings)
		ask_terminal(graphics);
	struct cell_size cell =
		graphics_cell_size(graphics).width ? graphics_cell_size(graphics) : USUAL_CELL_SIZE;
	struct rendition rendition = {
		.layout = lay_out(image, cell, graphics_method(graphics) == PICTURES_BLOCKS),
		.settings = {graphics_method(graphics), BACKGROUND,
	                     graphics->sixel_colors > 1 ? graphics->sixel_colors : UINT8_MAX, cell},
	};
	rendition.number = content_id(&rendition.layout, sizeof(rendition.layout)) % MAX_NUMBER + 1;
	rendition_make(&rendition, image, &ignored);
	bool shows = rendition.blocks.pixels &&
	             (rendition.settings.method != PICTURES_BLOCKS ||
	              (capabilities.unicode && capabilities.depth != DEPTH_NONE));
	if (shows)
		print_rendition(&rendition, &capabilities);
	rendition_finish(&rendition);
	image_release(image);
	return shows;
}
