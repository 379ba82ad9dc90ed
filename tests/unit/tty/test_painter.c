/* The painter's output goes to our own emulator, which must then show what the canvas does. */
#include <stdlib.h>

#include "support/unit.h"
#include "tty/paint/color.h"
#include "tty/paint/painter.h"

static const struct style PLAIN = {0};
static const struct capabilities MODERN = {
	.unicode = true,
	.italics = true,
	.underline_styles = true,
	.scroll_regions = true,
	.erase_characters = true,
	.synchronized_output = true,
	.tolerant = true,
};

struct rig {
	struct capabilities capabilities;
	struct canvas *canvas;
	struct area area;
	struct painter *painter;
	struct terminal *outer;
	struct buffer frame;
};

static struct rig *rig_create(int cols, int rows, struct capabilities capabilities)
{
	struct rig *rig = xcalloc(1, sizeof(*rig));
	rig->capabilities = capabilities;
	rig->canvas = canvas_create(cols, rows);
	rig->area = canvas_area(rig->canvas);
	rig->painter = painter_create(&rig->capabilities);
	rig->outer = terminal_create(cols, rows, 0, NULL, NULL);
	terminal_write(rig->outer, span_of("\033[?1049h\033[?7lleft over\r\n\033[41mfrom before"));
	return rig;
}

static void rig_destroy(struct rig *rig)
{
	canvas_destroy(rig->canvas);
	painter_destroy(rig->painter);
	terminal_destroy(rig->outer);
	buffer_finish(&rig->frame);
	free(rig);
}

static const char *next_frame(struct rig *rig)
{
	buffer_truncate(&rig->frame, 0);
	painter_paint(rig->painter, rig->canvas, &rig->frame);
	return buffer_text(&rig->frame);
}

static const struct line *outer_line(const struct rig *rig, int row)
{
	return terminal_line(rig->outer, terminal_screen_line(rig->outer) + row);
}

static void expect_same_cell(const struct rig *rig, int row, int col)
{
	char scratch[2][UTF8_MAX_LENGTH];
	const struct cell *wanted = &canvas_row(rig->canvas, row)[col];
	struct cell shown = line_cell(outer_line(rig, row), col);
	struct span wanted_text = canvas_cell_text(rig->canvas, wanted, scratch[0]);
	struct span shown_text = line_cell_text(outer_line(rig, row), col, scratch[1]);
	assert_int_equal(shown_text.length, wanted_text.length);
	assert_memory_equal(shown_text.data, wanted_text.data, wanted_text.length);
	struct style style = style_degrade(wanted->style, &rig->capabilities);
	assert_true(text_equals(canvas_link(rig->canvas, style.link),
	                        terminal_link(rig->outer, shown.style.link)));
	style.link = shown.style.link = 0;
	assert_true(wanted->width == 0 || style_equals(&style, &shown.style));
}

/* Returns the length of the frame. */
static size_t paint_and_compare(struct rig *rig)
{
	terminal_write(rig->outer, span_of(next_frame(rig)));
	for (int row = 0; row < rig->area.rows; row++) {
		for (int col = 0; col < rig->area.cols; col++)
			expect_same_cell(rig, row, col);
	}
	struct terminal_cursor wanted = canvas_cursor(rig->canvas);
	struct terminal_cursor shown = terminal_cursor(rig->outer);
	assert_int_equal(shown.visible, wanted.visible);
	assert_true(!wanted.visible || (shown.row == wanted.row && shown.col == wanted.col &&
	                                shown.shape == wanted.shape));
	assert_false(terminal_modes(rig->outer)->synchronized);
	return rig->frame.length;
}

static void change_at_random(struct rig *rig, struct terminal *inner, uint64_t *seed)
{
	static const char *const pieces[] = {
		"some words ",
		"x",
		"            ",
		"日本",
		"é",
		"e\u0301",
		"👩‍👩‍👧",
		"🇫🇷",
		"❤️",
		"│",
		"😀",
		"\r\n",
		"\r\n",
		"\r\nline\r\nafter line\r\n",
		"\033[H\033M",
		"\033[K",
		"\033[2;3H",
		"\033[2L",
		"\033[0m",
		"\033[0m",
		"\033[1;31m",
		"\033[2;3;9m",
		"\033[22;7m",
		"\033[4:3;58;5;100m",
		"\033[38;2;10;200;30m",
		"\033[48;5;200m",
		"\033[104;4m",
		"\033[24;39m",
		"\033[58:2::1:2:3m",
		"\033]8;;https://example.com/a\a",
		"\033]8;;\a",
	};
	for (size_t count = rng_below(seed, 12); count > 0; count--)
		terminal_write(inner, span_of(pieces[rng_below(seed, COUNT_OF(pieces))]));
	canvas_clear(rig->canvas);
	area_terminal(area_part(rig->area, rig->area.cols - terminal_cols(inner), 0, 99, 99), inner,
	              terminal_screen_line(inner), 0);
	int col = (int)rng_below(seed, rig->area.cols + 2);
	int row = (int)rng_below(seed, rig->area.rows + 2);
	area_text(rig->area, col, row, PLAIN, pieces[rng_below(seed, COUNT_OF(pieces))]);
	area_set_cursor(rig->area, col, row, rng_below(seed, CURSOR_BAR + 1));
}

TEST(the_terminal_always_ends_up_showing_the_canvas)
{
	uint64_t seed = 7;
	for (int round = 0; round < 60; round++) {
		struct capabilities capabilities = MODERN;
		capabilities.depth = rng_below(&seed, DEPTH_NONE + 1);
		capabilities.erase_characters = round % 3;
		capabilities.synchronized_output = capabilities.underline_styles = round % 2;
		int cols = 1 + (int)rng_below(&seed, 50);
		int rows = 1 + (int)rng_below(&seed, 10);
		struct rig *rig = rig_create(cols, rows, capabilities);
		struct terminal *inner = terminal_create(cols - cols / 4, rows, 0, NULL, NULL);
		for (int frame = 0; frame < 40; frame++) {
			change_at_random(rig, inner, &seed);
			paint_and_compare(rig);
		}
		terminal_destroy(inner);
		rig_destroy(rig);
	}
}

TEST(an_echoed_key_is_one_byte_and_no_change_is_none)
{
	struct rig *rig = rig_create(80, 24, MODERN);
	area_set_cursor(rig->area, area_text(rig->area, 0, 3, PLAIN, "$ l"), 3, CURSOR_DEFAULT);
	paint_and_compare(rig);
	assert_string_equal(next_frame(rig), "");
	area_set_cursor(rig->area, area_text(rig->area, 0, 3, PLAIN, "$ ls"), 3, CURSOR_DEFAULT);
	assert_string_equal(next_frame(rig), "s");
	rig_destroy(rig);
}

static void draw_log_beside_sidebar(struct rig *rig, int first)
{
	canvas_clear(rig->canvas);
	for (int row = 0; row < rig->area.rows - 1; row++) {
		uint64_t seed = first + row;
		if (row < 4)
			area_printf(rig->area, 0, row, PLAIN, "sandbox %d", row);
		int col = area_text(rig->area, 18, row, PLAIN, "│");
		while (col < 150)
			col = area_printf(rig->area, col, row, PLAIN, "%zx ",
			                  rng_below(&seed, 1 << 24));
	}
	area_printf(rig->area, 0, rig->area.rows - 1, PLAIN, "status %d", first);
}

TEST(a_pane_that_scrolls_is_not_painted_again)
{
	struct rig *rig = rig_create(200, 50, MODERN);
	draw_log_beside_sidebar(rig, 100);
	size_t whole = paint_and_compare(rig);
	draw_log_beside_sidebar(rig, 101);
	assert_in_range(paint_and_compare(rig), 1, whole / 15);
	draw_log_beside_sidebar(rig, 96);
	assert_in_range(paint_and_compare(rig), 1, whole / 5);
	rig_destroy(rig);
}

/* Stands in for a terminal that draws `grapheme` as wide as `instead`. */
static void paint_disagreeing(struct rig *rig, const char *grapheme, const char *instead)
{
	const char *rest = next_frame(rig);
	for (const char *found; (found = strstr(rest, grapheme)); rest = found + strlen(grapheme)) {
		terminal_write(rig->outer, (struct span){rest, (size_t)(found - rest)});
		terminal_write(rig->outer, span_of(instead));
	}
	terminal_write(rig->outer, span_of(rest));
}

TEST(a_border_stays_where_the_terminal_disagrees_about_a_width)
{
	static const char *const renderings[] = {"", "1", "333", "666666"};
	for (size_t i = 0; i < COUNT_OF(renderings); i++) {
		struct rig *rig = rig_create(12, 1, MODERN);
		area_text(rig->area, 0, 0, PLAIN, "oldx|next");
		paint_and_compare(rig);
		area_text(rig->area, 0, 0, PLAIN, "a👩‍👩‍👧x|next");
		paint_disagreeing(rig, "👩‍👩‍👧", renderings[i]);
		for (int col = 3; col < 12; col++)
			expect_same_cell(rig, 0, col);
		assert_int_not_equal(line_cell(outer_line(rig, 0), 2).glyph, 'd');
		rig_destroy(rig);
	}
}

TEST(without_utf8_only_ascii_is_sent)
{
	struct rig *rig = rig_create(12, 1, (struct capabilities){0});
	area_text(rig->area, 0, 0, PLAIN, "┌─│日e\u0301…");
	assert_non_null(strstr(next_frame(rig), "+-|? e~"));
	rig_destroy(rig);
}

TEST(no_text_becomes_a_control)
{
	uint64_t seed = 3;
	struct rig *rig = rig_create(120, 1, MODERN);
	for (int round = 0; round < 300; round++) {
		char bytes[24];
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = (char)(i % 3 ? rng_below(&seed, 256) : 0x1b);
		area_span(rig->area, 0, 0, PLAIN, (struct span){bytes, sizeof(bytes)});
		paint_and_compare(rig);
	}
	rig_destroy(rig);
}

static struct style degrade(uint32_t foreground, uint32_t background, enum color_depth depth)
{
	return style_degrade((struct style){foreground, background}, &(struct capabilities){depth});
}

TEST(colours_degrade_to_their_nearest)
{
	assert_int_equal(degrade(COLOR_RGB | 0xff8700, 0, DEPTH_256).foreground,
	                 COLOR_INDEXED | 208);
	assert_int_equal(degrade(COLOR_RGB | 0x303031, 0, DEPTH_256).foreground,
	                 COLOR_INDEXED | 236);
	assert_int_equal(degrade(COLOR_RGB | 0x98c379, 0, DEPTH_16).foreground, COLOR_INDEXED | 2);
	assert_int_equal(degrade(COLOR_INDEXED | 196, 0, DEPTH_16).foreground, COLOR_INDEXED | 9);
	assert_int_equal(degrade(COLOR_INDEXED | 9, 0, DEPTH_8).foreground, COLOR_INDEXED | 1);
	struct style bar = degrade(COLOR_INDEXED | 0, COLOR_INDEXED | 6, DEPTH_NONE);
	assert_true(style_equals(&bar, &(struct style){.attributes = ATTRIBUTE_REVERSE}));
}

TEST(degraded_text_never_vanishes_into_its_background)
{
	uint64_t seed = 5;
	for (int round = 0; round < 5000; round++) {
		uint32_t color = COLOR_RGB | (uint32_t)rng_below(&seed, 1 << 24);
		struct style style = degrade(color, color ^ 0x202020, 1 + round % DEPTH_8);
		assert_int_not_equal(style.foreground, style.background);
	}
}

TEST(colours_that_are_nearly_the_same_and_block_pictures_get_the_nearest)
{
	struct style greys = degrade(COLOR_RGB | 0x646464, COLOR_RGB | 0x656565, DEPTH_256);
	assert_int_equal(greys.foreground, COLOR_INDEXED | 241);
	assert_int_equal(greys.background, COLOR_INDEXED | 241);
	const struct capabilities sixteen = {DEPTH_16};
	struct style reds = style_for_blocks(
		(struct style){COLOR_RGB | 0x800000, COLOR_RGB | 0xd00000}, &sixteen);
	assert_int_equal(style_degrade(reds, &sixteen).foreground, COLOR_INDEXED | 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_terminal_always_ends_up_showing_the_canvas),
		cmocka_unit_test(an_echoed_key_is_one_byte_and_no_change_is_none),
		cmocka_unit_test(a_pane_that_scrolls_is_not_painted_again),
		cmocka_unit_test(a_border_stays_where_the_terminal_disagrees_about_a_width),
		cmocka_unit_test(without_utf8_only_ascii_is_sent),
		cmocka_unit_test(no_text_becomes_a_control),
		cmocka_unit_test(colours_degrade_to_their_nearest),
		cmocka_unit_test(
			colours_that_are_nearly_the_same_and_block_pictures_get_the_nearest),
		cmocka_unit_test(degraded_text_never_vanishes_into_its_background),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
