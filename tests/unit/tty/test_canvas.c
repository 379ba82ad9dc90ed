#include <stdlib.h>

#include "support/unit.h"
#include "tty/canvas.h"

static const struct style PLAIN = {0};

static void expect_and_destroy(struct canvas *canvas, const char *expected)
{
	char *text = canvas_dump(canvas);
	assert_string_equal(text, expected);
	free(text);
	canvas_destroy(canvas);
}

TEST(text_is_clipped_to_its_area)
{
	struct canvas *canvas = canvas_create(8, 2);
	struct area area = area_part(canvas_area(canvas), 2, 1, 3, 5);
	assert_int_equal(area_text(area, -1, 0, PLAIN, "abcdef"), 5);
	area_text(area, 0, 1, PLAIN, "below");
	area_text(area, 0, -1, PLAIN, "above");
	expect_and_destroy(canvas, "\n  bcd\n");
}

TEST(controls_and_invalid_bytes_are_spelled_out)
{
	const char *hostile = "\033[2J\n\xff\xc2\x9b";
	struct canvas *canvas = canvas_create(30, 1);
	assert_int_equal(area_text(canvas_area(canvas), 0, 0, PLAIN, hostile),
	                 drawn_width(hostile));
	expect_and_destroy(canvas, "\\x1b[2J\\n\\xff\\u009b\n");
}

TEST(a_wide_grapheme_is_whole_or_absent)
{
	struct canvas *canvas = canvas_create(7, 3);
	struct area area = canvas_area(canvas);
	area_text(area, 0, 0, PLAIN, "日本語です");
	area_text(area, 0, 1, PLAIN, "日本語");
	area_text(area, 1, 1, PLAIN, "ab");
	area_text(area, -1, 2, PLAIN, "日本");
	expect_and_destroy(canvas, "日本語\n ab 語\n 本\n");
}

TEST(long_text_ends_in_an_ellipsis)
{
	struct canvas *canvas = canvas_create(6, 3);
	area_text_fitted(canvas_area(canvas), 1, 0, PLAIN, "abcdefg");
	area_text_fitted(canvas_area(canvas), 1, 1, PLAIN, "abcde");
	assert_int_equal(area_text_right(canvas_area(canvas), 2, PLAIN, "ab"), 4);
	expect_and_destroy(canvas, " abcd…\n abcde\n    ab\n");
}

TEST(text_keeps_the_background_beneath_it)
{
	struct canvas *canvas = canvas_create(4, 1);
	area_fill(canvas_area(canvas), (struct style){.background = COLOR_INDEXED | 4});
	area_text(canvas_area(canvas), 0, 0, (struct style){.foreground = COLOR_INDEXED | 1}, "a");
	assert_int_equal(canvas_row(canvas, 0)->style.foreground, COLOR_INDEXED | 1);
	assert_int_equal(canvas_row(canvas, 0)->style.background, COLOR_INDEXED | 4);
	canvas_destroy(canvas);
}

TEST(a_panned_terminal_loses_only_the_graphemes_at_its_edges)
{
	struct terminal *terminal = terminal_create(12, 1, 0, NULL, NULL);
	terminal_write(terminal, span_of("日e\u0301👩‍👩‍👧本"));
	struct canvas *canvas = canvas_create(7, 1);
	area_text(canvas_area(canvas), 0, 0, PLAIN, "|xxxxx|");
	area_terminal(area_part(canvas_area(canvas), 1, 0, 5, 1), terminal,
	              terminal_screen_line(terminal), 1);
	terminal_destroy(terminal);

	struct canvas *copy = canvas_create(9, 2);
	area_canvas(canvas_area(copy), canvas);
	expect_and_destroy(canvas, "| e\u0301👩‍👩‍👧 |\n");
	expect_and_destroy(copy, "| e\u0301👩‍👩‍👧 |\n\n");
}

TEST(only_web_links_are_passed_on)
{
	struct terminal *terminal = terminal_create(12, 1, 0, NULL, NULL);
	terminal_write(terminal,
	               span_of("\033]8;;https://example.com/\aa\033]8;;file:///etc/passwd\ab"));
	struct canvas *canvas = canvas_create(4, 1);
	area_terminal(canvas_area(canvas), terminal, terminal_screen_line(terminal), 0);
	assert_string_equal(canvas_link(canvas, canvas_row(canvas, 0)[0].style.link),
	                    "https://example.com/");
	assert_null(canvas_link(canvas, canvas_row(canvas, 0)[1].style.link));
	terminal_destroy(terminal);
	expect_and_destroy(canvas, "ab\n");
}

TEST(a_screen_of_long_links_keeps_the_first_and_is_not_painted_afresh_each_frame)
{
	struct terminal *terminal = terminal_create(80, 24, 0, NULL, NULL);
	struct buffer output = {0};
	for (int i = 0; i < 400; i++)
		buffer_printf(&output, "\033]8;;http://x/%08000d\ax", i);
	terminal_write(terminal, buffer_span(&output));
	struct canvas *canvas = canvas_create(80, 24);
	for (int frame = 0; frame < 3; frame++) {
		canvas_clear(canvas);
		area_terminal(canvas_area(canvas), terminal, terminal_screen_line(terminal), 0);
	}
	assert_int_equal(canvas_epoch(canvas), 0);
	assert_int_not_equal(canvas_row(canvas, 0)[10].style.link, 0);
	assert_int_equal(canvas_row(canvas, 0)[20].style.link, 0);
	assert_int_equal(canvas_row(canvas, 4)[79].glyph, 'x');
	canvas_destroy(canvas);
	buffer_finish(&output);
	terminal_destroy(terminal);
}

TEST(endless_new_graphemes_start_a_new_epoch)
{
	struct canvas *canvas = canvas_create(2, 1);
	for (uint32_t i = 0; i < 160000; i++) {
		char text[3 * UTF8_MAX_LENGTH];
		size_t length = utf8_write(0x4e00 + i / 16, text);
		length += utf8_write(0x300 + i % 16, text + length);
		canvas_clear(canvas);
		area_span(canvas_area(canvas), 0, 0, PLAIN, (struct span){text, length});
	}
	assert_true(canvas_epoch(canvas) > 0);
	expect_and_destroy(canvas, "\u750f\u030f\n");
}

TEST(the_colours_that_a_program_sets_hold_in_its_own_area)
{
	struct terminal *terminal = terminal_create(3, 1, 0, NULL, NULL);
	terminal_write(terminal, span_of("\033[31ma\033[32mb\033]4;1;#102030\a\033]11;#ffffff\a"));
	struct canvas *canvas = canvas_create(4, 1);
	area_terminal(area_part(canvas_area(canvas), 0, 0, 3, 1), terminal,
	              terminal_screen_line(terminal), 0);
	const struct cell *cells = canvas_row(canvas, 0);
	assert_int_equal(cells[0].style.foreground, COLOR_RGB | 0x102030);
	assert_int_equal(cells[1].style.foreground, COLOR_INDEXED | 2);
	assert_int_equal(cells[2].style.background, COLOR_RGB | 0xffffff);
	assert_int_equal(cells[3].style.background, COLOR_DEFAULT);
	terminal_destroy(terminal);
	expect_and_destroy(canvas, "ab\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_clipped_to_its_area),
		cmocka_unit_test(controls_and_invalid_bytes_are_spelled_out),
		cmocka_unit_test(a_wide_grapheme_is_whole_or_absent),
		cmocka_unit_test(long_text_ends_in_an_ellipsis),
		cmocka_unit_test(text_keeps_the_background_beneath_it),
		cmocka_unit_test(a_panned_terminal_loses_only_the_graphemes_at_its_edges),
		cmocka_unit_test(only_web_links_are_passed_on),
		cmocka_unit_test(
			a_screen_of_long_links_keeps_the_first_and_is_not_painted_afresh_each_frame),
		cmocka_unit_test(endless_new_graphemes_start_a_new_epoch),
		cmocka_unit_test(the_colours_that_a_program_sets_hold_in_its_own_area),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
