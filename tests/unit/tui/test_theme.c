#include <stdlib.h>

#include "tty/paint/color.h"
#include "tui/widgets/frame.h"
#include "tui/widgets/progress.h"
#include "typist.h"

static int brightness(uint32_t color)
{
	uint32_t value = color & COLOR_VALUE_MASK;
	return color_brightness(color & COLOR_RGB ? value : palette_default((int)value));
}

static void expect_readable(const struct theme *theme, uint32_t background)
{
	const struct style *inks[] = {&theme->muted, &theme->accent, &theme->good, &theme->warning,
	                              &theme->danger};
	const uint32_t papers[] = {COLOR_RGB | background, theme->bar.background,
	                           theme->selected.background};
	for (size_t ink = 0; ink < COUNT_OF(inks); ink++) {
		for (size_t paper = 0; paper < COUNT_OF(papers); paper++)
			assert_in_range(
				abs(brightness(inks[ink]->foreground) - brightness(papers[paper])),
				55, 255);
	}
}

TEST(text_stands_out_on_light_and_dark_backgrounds_told_or_not)
{
	static const uint32_t backgrounds[] = {0x000000, 0x1e1e2e, 0x002b36, 0xffffff, 0xfdf6e3};
	for (size_t i = 0; i < 4 * COUNT_OF(backgrounds); i++) {
		struct outer_palette palette = {.depth = i & 1, .known = i & 2};
		palette.colors.background = backgrounds[i / 4];
		struct theme theme =
			theme_make(THEME_AUTO, &(struct color_scheme){0}, &palette, false);
		expect_readable(&theme, backgrounds[i / 4]);
	}
}

TEST(without_colour_a_selection_still_shows)
{
	struct theme theme = theme_make(THEME_DARK, &(struct color_scheme){0},
	                                &(struct outer_palette){DEPTH_NONE}, false);
	assert_true(theme.selected.attributes & ATTRIBUTE_REVERSE);
	assert_true(theme.selection.attributes & ATTRIBUTE_REVERSE);
}

TEST(every_symbol_is_one_column_and_has_an_ascii_form)
{
	struct theme unicode = theme_make(THEME_AUTO, &(struct color_scheme){0}, NULL, false);
	for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
		assert_int_equal(drawn_width(theme_symbol(&unicode, symbol)), 1);
		assert_int_equal(strlen(theme_symbol(plain_theme(), symbol)), 1);
	}
	assert_string_equal(theme_line(&unicode, LINE_UP | LINE_DOWN | LINE_RIGHT), "├");
	assert_string_equal(theme_line(&unicode, LINE_DOWN | LINE_LEFT), "┐");
}

TEST(hints_are_shown_whole_or_not_at_all)
{
	static const struct hint hints[] = {
		{"n", "new"}, {"x", "end"}, {"r", "rename"}, {"?", "all keys"}};
	struct canvas *canvas = canvas_create(13, 2);
	assert_int_equal(hints_rows(13, hints, COUNT_OF(hints)), 3);
	assert_int_equal(hints_draw(canvas_area(canvas), plain_theme(), hints, COUNT_OF(hints)), 2);
	expect_screen(canvas, "n new  x end\nr rename\n");
	canvas_destroy(canvas);
}

TEST(a_bar_is_full_only_when_all_is_done)
{
	struct canvas *canvas = canvas_create(4, 3);
	progress_draw(area_row(canvas_area(canvas), 0), plain_theme(), 1, 2);
	progress_draw(area_row(canvas_area(canvas), 1), plain_theme(), UINT64_MAX - 1, UINT64_MAX);
	progress_draw(area_row(canvas_area(canvas), 2), plain_theme(), 0, 0);
	expect_screen(canvas, "##--\n###-\n####\n");
	canvas_destroy(canvas);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_stands_out_on_light_and_dark_backgrounds_told_or_not),
		cmocka_unit_test(without_colour_a_selection_still_shows),
		cmocka_unit_test(every_symbol_is_one_column_and_has_an_ascii_form),
		cmocka_unit_test(hints_are_shown_whole_or_not_at_all),
		cmocka_unit_test(a_bar_is_full_only_when_all_is_done),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
