#include "unit/term/helpers.h"

/* On a screen of 6 columns and 4 rows. */
struct example {
	const char *output, *screen;
	int row, col;
};

static void check_examples(const struct example *examples, size_t count)
{
	for (size_t i = 0; i < 2 * count; i++) {
		const struct example *example = &examples[i / 2];
		struct terminal *terminal = terminal_showing(6, 4, "");
		terminal_set_fast_path(terminal, i % 2);
		feed(terminal, example->output);
		assert_screen(terminal, example->screen);
		assert_cursor(terminal, example->row, example->col);
		assert_sound(terminal);
		terminal_destroy(terminal);
	}
}

#define CHECK(...) \
	static const struct example examples[] = {__VA_ARGS__}; \
	check_examples(examples, COUNT_OF(examples))

TEST(text_wraps_only_when_more_follows)
{
	CHECK({"abcdef", "abcdef", 0, 5}, {"abcdefg", "abcdef\ng", 1, 1},
	      {"abcdef\r\ng", "abcdef\ng", 1, 1}, {"abcdef\033[m\033[Kg", "abcdef\ng", 1, 1},
	      {"abcde日", "abcde\n日", 1, 2}, {"\033[?7labcdefgh", "abcdeh", 0, 5},
	      {"abcdef\u0301", "abcdef\u0301", 0, 5}, {"abcde❤\ufe0f", "abcde\n❤\ufe0f", 1, 2});
}

TEST(half_of_a_wide_character_never_remains)
{
	CHECK({"日本\033[2Gx", " x本", 0, 2}, {"日本\rx", "x 本", 0, 1},
	      {"日本\033[2G\033[P", " 本", 0, 1}, {"日本語\r\033[@", " 日本", 0, 0},
	      {"日本\033[3G\033[1K", "", 0, 2}, {"\033[4hab\r日", "日ab", 0, 2});
}

TEST(margins_confine_scrolling_and_movement)
{
	CHECK({"a\r\nb\r\nc\r\nd\033[2;3r\033[3H\nx", "a\nc\nx\nd", 2, 1},
	      {"a\r\nb\r\nc\r\nd\033[2;3r\033[2H\033Mx", "a\nx\nb\nd", 1, 1},
	      {"\033[2;3r\033[3H\033[9Ax\033[9By", "\nx\n y", 2, 2},
	      {"\033[2;3r\033[?6h\033[9;2Hx", "\n\n x", 2, 2}, {"\033[2;3rabc\r\033[P", "bc", 0, 0},
	      {"abcdef\r\nghijkl\033[?69h\033[2;4s\033[S", "ahijef\ng   kl", 0, 0},
	      {"\033[?69h\033[2;4s\033[2Gabcd\rx", " abc\n x", 1, 2});
}

TEST(a_saved_cursor_comes_back_in_either_spelling)
{
	CHECK({"ab\0337\033[3;3H\0338x", "abx", 0, 3}, {"ab\033[s\033[3;3H\033[ux", "abx", 0, 3},
	      {"ab\033[?1049hfull\033[?1049lx", "abx", 0, 3}, {"ab\033[?1049hx", "  x", 0, 3},
	      {"\033(0\0337\033(B\0338q", "─", 0, 1});
}

TEST(tabs_repeats_and_character_sets_work)
{
	CHECK({"\033[3G\033H\r\tx", "  x", 0, 3}, {"a\033[3b", "aaaa", 0, 4},
	      {"日\033[3b", "日日日\n日", 1, 2}, {"a\r\n\033[3b", "a", 1, 0},
	      {"\033)0\016lqk\017q", "┌─┐q", 0, 4}, {"\033(A#", "£", 0, 1});
}

TEST(graphics_and_unknown_sequences_leave_no_litter)
{
	CHECK({"a\033_Gf=100;AAAA\033\\b", "ab", 0, 2}, {"a\033Pp#0;2;0~~-\033\\b", "ab", 0, 2},
	      {"a\033]1337;File=:AAAA\ab", "ab", 0, 2}, {"a\033ktitle\033\\b", "ab", 0, 2},
	      {"a\033[?1;2$;zb", "ab", 0, 2}, {"a\033[1\030b", "ab", 0, 2},
	      {"a\302\233\342\200\256b", "ab", 0, 2}, {"a\346\227b", "a\ufffdb", 0, 3});
}

static struct style style_after(const char *sgr)
{
	struct terminal *terminal = terminal_showing(4, 1, sgr);
	feed(terminal, "x");
	struct style style = cell_at(terminal, 0, 0).style;
	terminal_destroy(terminal);
	return style;
}

TEST(colours_are_read_in_every_spelling)
{
	assert_int_equal(style_after("\033[38;2;1;2;3m").foreground, COLOR_RGB | 0x010203);
	assert_int_equal(style_after("\033[38:2:1:2:3m").foreground, COLOR_RGB | 0x010203);
	assert_int_equal(style_after("\033[48:2::1:2:3m").background, COLOR_RGB | 0x010203);
	assert_int_equal(style_after("\033[38:5:196m").foreground, COLOR_INDEXED | 196);
	assert_int_equal(style_after("\033[101m").background, COLOR_INDEXED | 9);
	struct style underlined = style_after("\033[58;2;1;2;3;4:3m");
	assert_int_equal(underlined.underline_color, COLOR_RGB | 0x010203);
	assert_int_equal(underlined.underline, UNDERLINE_CURLY);
	assert_int_equal(underlined.attributes, 0);
}

TEST(attributes_turn_on_and_off)
{
	assert_int_equal(style_after("\033[1;2;3;5;7;8;9;53m").attributes, 0xff);
	assert_int_equal(style_after("\033[1;2;9;22m").attributes, ATTRIBUTE_STRIKE);
	assert_int_equal(style_after("\033[1;;2m").attributes, ATTRIBUTE_DIM);
	assert_int_equal(style_after("\033[21m").underline, UNDERLINE_DOUBLE);
	assert_int_equal(style_after("\033[4m\033[4:0m").underline, UNDERLINE_NONE);
	assert_int_equal(style_after("\033[>4;2m").underline, UNDERLINE_NONE);
}

TEST(erased_cells_take_only_the_background)
{
	struct terminal *terminal = terminal_showing(4, 2, "\033[4;31;44m\033[2J");
	struct style expected = {.background = COLOR_INDEXED | 4};
	struct style erased = cell_at(terminal, 1, 3).style;
	assert_true(style_equals(&erased, &expected));
	terminal_destroy(terminal);
}

TEST(one_sequence_sets_several_modes_and_a_reset_clears_them)
{
	struct terminal *terminal = terminal_showing(
		4, 2, "\033[?1006;1002;1004;2004;2026;1h\033[?25l\033[6 q\033[>4;2m");
	const struct terminal_modes *modes = terminal_modes(terminal);
	assert_int_equal(modes->mouse_tracking, MOUSE_TRACKING_DRAGS);
	assert_int_equal(modes->mouse_encoding, MOUSE_ENCODING_SGR);
	assert_int_equal(modes->modify_other_keys, 2);
	assert_true(modes->focus_events && modes->bracketed_paste && modes->synchronized);
	assert_false(terminal_cursor(terminal).visible);
	assert_int_equal(terminal_cursor(terminal).shape, CURSOR_BAR);
	feed(terminal, "\033c");
	assert_false(modes->mouse_tracking || modes->bracketed_paste || modes->application_cursor);
	assert_true(terminal_cursor(terminal).visible);
	terminal_destroy(terminal);
}

TEST(each_screen_has_its_own_kitty_flags)
{
	struct terminal *terminal = terminal_showing(4, 2, "\033[>1u\033[=4;2u\033[?1049h");
	assert_int_equal(terminal_modes(terminal)->kitty_flags, 0);
	feed(terminal, "\033[>31u\033[?1049l");
	assert_int_equal(terminal_modes(terminal)->kitty_flags, 5);
	feed(terminal, "\033[<u");
	assert_int_equal(terminal_modes(terminal)->kitty_flags, 0);
	terminal_destroy(terminal);
}

TEST(a_link_outlasts_a_reset_of_the_colours_and_is_printable)
{
	struct terminal *terminal =
		terminal_showing(4, 1, "\033]8;id=1;http://a/é b\033\\x\033[my\033]8;;\az");
	assert_string_equal(terminal_link(terminal, cell_at(terminal, 0, 1).style.link),
	                    "http://a/%C3%A9%20b");
	assert_null(terminal_link(terminal, cell_at(terminal, 0, 2).style.link));
	terminal_destroy(terminal);
}

TEST(a_forgotten_link_never_becomes_another)
{
	struct terminal *terminal = terminal_showing(4, 1, "\033]8;;http://first\ax");
	struct buffer output = {0};
	for (int i = 0; i < 2000; i++)
		buffer_printf(&output, "\033]8;;http://%04000d\a", i);
	terminal_write(terminal, buffer_span(&output));
	assert_null(terminal_link(terminal, cell_at(terminal, 0, 0).style.link));
	buffer_finish(&output);
	terminal_destroy(terminal);
}

TEST(endless_marks_stay_within_a_bound)
{
	struct terminal *terminal = terminal_showing(4, 1, "");
	for (int i = 0; i < 5000; i++)
		feed(terminal, i % 100 ? "\u0301" : "\re");
	char scratch[UTF8_MAX_LENGTH];
	const struct line *line = terminal_line(terminal, 0);
	assert_int_equal(line_cell_text(line, 0, scratch).length, GRAPHEME_MAX_LENGTH);
	assert_in_range(line->clusters.length, 0, 8192);
	terminal_destroy(terminal);
}

TEST(the_alternate_screen_keeps_a_pending_wrap_and_its_own_saved_cursor)
{
	CHECK({"abcdef\033[?1049hx\033[?1049lg", "abcdef\ng", 1, 1},
	      {"abcdef\033[?47h\033[?47lg", "abcdef\ng", 1, 1},
	      {"abcdef\033[?1049hg", "     g", 0, 5},
	      {"\033[?47h\033[2;3H\0337\033[?47l\033[H\033[?47h\0338x", "\n  x", 1, 3});
}

TEST(lines_and_columns_shift_only_within_the_margins)
{
	CHECK({"abc\033[Lx", "x\nabc", 0, 1}, {"abc\r\ndef\033[A\033[Mx", "xef", 0, 1},
	      {"\033[2;3rabc\033[Lx", "abcx", 0, 4}, {"abc\r\ndef\033[2 A", "  abc\n  def", 1, 3},
	      {"abc\r\ndef\033[ @", "bc\nef", 1, 3}, {"\r\nabc\033[2;3r\033[ @", "\nabc", 0, 0},
	      {"abcd\033[?69h\033[1;2s\033[4;4H\n", "abcd", 3, 3},
	      {"abcd\033[?69h\033[1;2s\033[1;4H\033M", "abcd", 0, 3},
	      {"a\r\n\033lb\r\nc\r\nd\r\ne\033m", "a\nc\nd\ne", 3, 1});
}

TEST(reverse_wrapping_goes_back_into_a_wrapped_line_or_into_any)
{
	CHECK({"abcdefg\b\bx", "abcdef\nx", 1, 1}, {"\033[?45habcdefg\b\bx", "abcdex\ng", 0, 5},
	      {"\033[?45habc\r\n\bx", "abc\nx", 1, 1}, {"\033[?45habcdef\bx", "abcdex", 0, 5},
	      {"\033[?1045habc\r\n\033[5Dx", "axc", 0, 2}, {"\033[?1045h\b", "", 3, 5});
}

TEST(a_saved_mode_comes_back)
{
	CHECK({"\033[?7s\033[?7l\033[?7rabcdefg", "abcdef\ng", 1, 1},
	      {"\033[?7l\033[?7;25s\033[?7h\033[?7rabcdefg", "abcdeg", 0, 5},
	      {"\033[?7rabcdefg", "abcdef\ng", 1, 1});
}

TEST(an_emoji_that_a_program_takes_for_one_cell_stays_as_its_plain_sign)
{
	CHECK({"⚠\ufe0f\033[2Gx", "⚠x", 0, 2}, {"⚠\ufe0fx", "⚠\ufe0fx", 0, 3});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_wraps_only_when_more_follows),
		cmocka_unit_test(half_of_a_wide_character_never_remains),
		cmocka_unit_test(margins_confine_scrolling_and_movement),
		cmocka_unit_test(a_saved_cursor_comes_back_in_either_spelling),
		cmocka_unit_test(tabs_repeats_and_character_sets_work),
		cmocka_unit_test(graphics_and_unknown_sequences_leave_no_litter),
		cmocka_unit_test(colours_are_read_in_every_spelling),
		cmocka_unit_test(attributes_turn_on_and_off),
		cmocka_unit_test(erased_cells_take_only_the_background),
		cmocka_unit_test(one_sequence_sets_several_modes_and_a_reset_clears_them),
		cmocka_unit_test(each_screen_has_its_own_kitty_flags),
		cmocka_unit_test(a_link_outlasts_a_reset_of_the_colours_and_is_printable),
		cmocka_unit_test(a_forgotten_link_never_becomes_another),
		cmocka_unit_test(endless_marks_stay_within_a_bound),
		cmocka_unit_test(
			the_alternate_screen_keeps_a_pending_wrap_and_its_own_saved_cursor),
		cmocka_unit_test(lines_and_columns_shift_only_within_the_margins),
		cmocka_unit_test(reverse_wrapping_goes_back_into_a_wrapped_line_or_into_any),
		cmocka_unit_test(a_saved_mode_comes_back),
		cmocka_unit_test(
			an_emoji_that_a_program_takes_for_one_cell_stays_as_its_plain_sign),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
