/* A program's output, or an image file. Each picture in it is decoded, and drawn in every way. */
#include "harness.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"
#include "tty/pictures/rendition.h"

/* Larger ones take the same paths, and only time. */
enum {
	MOST_PIXELS = 1 << 16,
	MOST_CELLS = 256,
	MOST_PICTURES = 4,
};

static void draw(const struct picture_layout *layout, const struct image *image)
{
	CHECK(picture_layout_is_valid(layout, image));
	if (image->width * image->height > MOST_PIXELS || layout->cols * layout->rows > MOST_CELLS)
		return;
	for (int method = PICTURES_KITTY; method <= PICTURES_ITERM2; method++) {
		struct rendition rendition = {*layout, {method, 0, 16, {3, 5}}, 1};
		struct picture_tile last = {1, (int)layout->rows - 1, (int)layout->cols - 1};
		struct buffer out = {0};
		struct error error;
		if (rendition_make(&rendition, image, &error))
			rendition_draw(&rendition, (struct picture_tile){1}, last.col + 1,
			               last.row + 1, &out);
		else
			check_error(&error);
		CHECK(rendition_block(&rendition, last).width == 1);
		rendition_finish(&rendition);
		buffer_finish(&out);
	}
}

void fuzz_pictures(struct span input)
{
	struct image *file = image_create(IMAGE_FILE, input, 0, 0);
	if (file) {
		struct picture_layout layout =
			picture_lay_out(file, USUAL_CELL_SIZE, (struct picture_request){0});
		draw(&layout, file);
		image_release(file);
		return;
	}
	struct terminal *terminal = terminal_create(20, 5, 40, NULL, NULL);
	struct buffer snapshot = {0};
	terminal_write(terminal, input);
	terminal_resize(terminal, 7, 6);
	terminal_snapshot(terminal, 40, &snapshot);
	terminal_restart(terminal);
	terminal_write(terminal, buffer_span(&snapshot));
	const struct picture_store *store = terminal_pictures(terminal);
	for (size_t i = 0; i < store->pictures.count && i < MOST_PICTURES; i++) {
		struct image *image;
		const struct picture *picture =
			picture_store_picture(store, store->pictures.entries[i].id, &image);
		if (picture)
			draw(&picture->layout, image);
	}
	buffer_finish(&snapshot);
	terminal_destroy(terminal);
}
