/* Pictures go from one emulator, through the painter, to another that plays the outer terminal. */
#include <stdlib.h>

#include "loop/loop.h"
#include "support/unit.h"
#include "tty/device/graphics.h"
#include "tty/paint/painter.h"
#include "tty/pictures/codecs.h"

/* Four cells by two: red above, and blue below. */
#define PICTURE "\033_Ga=T,f=24,s=1,v=2,c=4,r=2;/wAAAAD/\033\\"
#define RED 0xff0000
#define BLUE 0x0000ff
#define NO_PICTURE 1

static const struct capabilities MODERN = {.unicode = true, .scroll_regions = true};

struct picture_rig {
	struct loop *loop;
	struct terminal *inner, *outer;
	struct canvas *canvas;
	struct painter *painter;
	struct buffer sent;
};

static void paint(void *context)
{
	struct picture_rig *rig = context;
	size_t before = rig->sent.length;
	painter_paint(rig->painter, rig->canvas, &rig->sent);
	terminal_write(rig->outer, span_after(buffer_span(&rig->sent), before));
}

/* Returns what the outer terminal was sent. */
static const char *show(struct picture_rig *rig, const char *output, const char *dialog)
{
	buffer_truncate(&rig->sent, 0);
	terminal_write(rig->inner, span_of(output));
	canvas_clear(rig->canvas);
	area_terminal(canvas_area(rig->canvas), rig->inner, terminal_screen_line(rig->inner), 0);
	area_text(canvas_area(rig->canvas), 1, 1, (struct style){0}, dialog);
	paint(rig);
	loop_settle(rig->loop);
	return buffer_text(&rig->sent);
}

static void rig_init(struct picture_rig *rig, enum picture_method method)
{
	*rig = (struct picture_rig){loop_create_manual(), terminal_create(10, 5, 9, NULL, NULL),
	                            terminal_create(10, 5, 0, NULL, NULL), canvas_create(10, 5),
	                            painter_create(&MODERN)};
	painter_show_pictures(rig->painter, gallery_create(loop_scope(rig->loop), paint, rig),
	                      &(struct picture_settings){method, 0, 255, USUAL_CELL_SIZE});
	terminal_write(rig->outer, span_of("\033[?1049h\033[?7l"));
}

static void rig_finish(struct picture_rig *rig)
{
	loop_destroy(rig->loop);
	painter_destroy(rig->painter);
	canvas_destroy(rig->canvas);
	terminal_destroy(rig->inner);
	terminal_destroy(rig->outer);
	buffer_finish(&rig->sent);
}

static struct cell outer_cell(const struct picture_rig *rig, int row, int col)
{
	return line_cell(terminal_line(rig->outer, row), col);
}

/* The colour of a cell's picture, with each part either off or full, since Sixel rounds. */
static uint32_t color_at(const struct picture_rig *rig, int row, int col)
{
	struct cell cell = outer_cell(rig, row, col);
	if (!cell_is_tile(&cell))
		return cell.style.background ? cell.style.background & COLOR_VALUE_MASK
		                             : NO_PICTURE;
	const struct picture_store *store = terminal_pictures(rig->outer);
	struct picture_tile tile = cell_tile(&cell);
	struct image *encoded;
	const struct picture_layout *layout =
		&picture_store_picture(store, tile.picture, &encoded)->layout;
	struct bitmap image;
	struct error error;
	assert_true(image_decode(encoded, &image, &error));
	struct bitmap cells = bitmap_of_picture(&image, layout, (struct cell_size){1, 1});
	uint32_t color = pixel_over(cells.pixels[tile.row * cells.width + tile.col], 0);
	free(image.pixels);
	free(cells.pixels);
	return ((color & 0x808080) >> 7) * 0xff;
}

TEST(every_method_shows_clips_and_scrolls_a_picture_and_sends_it_only_when_it_must)
{
	for (int method = PICTURES_BLOCKS; method <= PICTURES_ITERM2; method++) {
		struct picture_rig rig;
		rig_init(&rig, method);
		show(&rig, PICTURE, "");
		struct cell corner = outer_cell(&rig, 0, 0);
		assert_int_equal(cell_is_tile(&corner), method != PICTURES_BLOCKS);
		assert_int_equal(color_at(&rig, 0, 0), RED);
		assert_int_equal(color_at(&rig, 1, 3), BLUE);
		assert_int_equal(color_at(&rig, 1, 4), NO_PICTURE);
		assert_in_range(strlen(show(&rig, "x", "")), 1, strlen("\033[2;5Hx"));

		show(&rig, "", "hi");
		assert_int_equal(outer_cell(&rig, 1, 2).glyph, 'i');
		assert_int_equal(color_at(&rig, 1, 3), BLUE);
		show(&rig, "", "");
		assert_int_equal(color_at(&rig, 1, 2), BLUE);

		const char *scrolled = show(&rig, "\033[S", "");
		assert_null(strstr(scrolled, "f=100"));
		assert_int_equal(color_at(&rig, 0, 0), BLUE);
		assert_int_equal(color_at(&rig, 1, 0), NO_PICTURE);
		rig_finish(&rig);
	}
}

TEST(the_last_row_is_never_drawn_in_a_way_that_could_scroll)
{
	struct picture_rig rig;
	rig_init(&rig, PICTURES_SIXEL);
	show(&rig, "\033[4H" PICTURE, "");
	assert_int_equal(color_at(&rig, 3, 0), RED);
	assert_int_equal(outer_cell(&rig, 4, 0).style.background, COLOR_RGB | BLUE);
	rig_finish(&rig);
}

TEST(inside_tmux_the_pixels_are_wrapped_and_the_cells_are_placeholders)
{
	struct picture_rig rig;
	rig_init(&rig, PICTURES_PLACEHOLDERS);
	const char *sent = show(&rig, PICTURE, "");
	assert_non_null(strstr(sent, "\033Ptmux;\033\033_Gq=2,f=100,i="));
	assert_non_null(strstr(sent, "a=T,U=1,c=4,r=2,m=0;"));
	assert_non_null(strstr(sent, "\U0010eeee\u030d\u0310"));
	rig_finish(&rig);
}

TEST(a_programs_placeholders_show_its_own_picture_or_nothing)
{
	struct picture_rig rig;
	rig_init(&rig, PICTURES_BLOCKS);
	const char *sent = show(&rig,
	                        "\033_Ga=T,U=1,i=5,f=24,s=1,v=2,c=2,r=2;/wAAAAD/\033\\"
	                        "\033[38;5;5m\U0010eeee\u030d\U0010eeee\033[38;5;6m\U0010eeee",
	                        "");
	assert_null(strstr(sent, "\U0010eeee"));
	assert_int_equal(color_at(&rig, 0, 1), BLUE);
	assert_int_equal(color_at(&rig, 0, 2), NO_PICTURE);
	rig_finish(&rig);
}

TEST(an_image_that_cannot_be_decoded_is_a_shade)
{
	struct picture_rig rig;
	rig_init(&rig, PICTURES_KITTY);
	show(&rig, "\033_Ga=T,o=z,s=1,v=1;AAAA\033\\", "");
	assert_int_equal(outer_cell(&rig, 0, 0).glyph, u'░');
	rig_finish(&rig);
}

TEST(the_method_follows_the_terminals_replies)
{
	struct graphics_support support = {0};
	unsetenv("TMUX");
	unsetenv("DUNEMUX_PICTURES");
	assert_int_equal(graphics_method(&support), PICTURES_BLOCKS);
	graphics_read_reply(&support, span_of("\033[6;20;10t"));
	graphics_read_reply(&support, span_of("\033[?1;0;16S"));
	graphics_read_reply(&support, span_of("\033[?63;1;4;6c"));
	assert_int_equal(graphics_method(&support), PICTURES_SIXEL);
	assert_int_equal(support.sixel_colors, 16);
	graphics_read_reply(&support, span_of("\033_Gi=1;OK\033\\"));
	assert_int_equal(graphics_method(&support), PICTURES_KITTY);
	graphics_read_reply(&support, span_of("\033P>|iTerm2 3.5\033\\"));
	assert_int_equal(graphics_method(&support), PICTURES_ITERM2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			every_method_shows_clips_and_scrolls_a_picture_and_sends_it_only_when_it_must),
		cmocka_unit_test(the_last_row_is_never_drawn_in_a_way_that_could_scroll),
		cmocka_unit_test(inside_tmux_the_pixels_are_wrapped_and_the_cells_are_placeholders),
		cmocka_unit_test(a_programs_placeholders_show_its_own_picture_or_nothing),
		cmocka_unit_test(an_image_that_cannot_be_decoded_is_a_shade),
		cmocka_unit_test(the_method_follows_the_terminals_replies),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
