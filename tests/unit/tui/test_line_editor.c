#include "tui/widgets/line_editor.h"
#include "typist.h"

static int take(void *editor, const struct input_event *event)
{
	return line_editor_input(editor, event);
}

static void expect_typed(const char *keys, const char *expected)
{
	struct line_editor editor = {0};
	type_into(take, &editor, keys, 1);
	assert_string_equal(line_editor_text(&editor), expected);
	line_editor_finish(&editor);
}

TEST(readline_keys_edit_the_line)
{
	expect_typed("bc\001a\005d", "abcd");
	expect_typed("one two\033bX\033fY", "one XtwoY");
	expect_typed("one two\033b\013\001\031 ", "two one ");
	expect_typed("src/loop/loop.c\027\027x", "src/x");
	expect_typed("abc" LEFT "\025\004z", "z");
	expect_typed("\177\004\027\031" LEFT RIGHT, "");
}

TEST(a_grapheme_is_passed_and_erased_whole)
{
	expect_typed("a👩‍👩‍👧e\u0301" LEFT "\177", "ae\u0301");
}

TEST(a_paste_is_one_line_of_text)
{
	expect_typed(PASTED("a\r\nb\t\001c\n") "!", "a b c!");
}

TEST(the_callers_keys_are_left_alone)
{
	static const char *const keys[] = {"\r", "\t", ESCAPE, UP, DOWN, "\033[97;1:3u"};
	struct line_editor editor = {0};
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		assert_int_equal(type_into(take, &editor, keys[i], 1), EDIT_IGNORED);
}

TEST(a_long_line_scrolls_to_its_cursor_and_a_secret_is_stars)
{
	struct canvas *canvas = canvas_create(5, 2);
	struct line_editor editor = {0};
	line_editor_set(&editor, "abcdefgh");
	line_editor_draw(&editor, area_row(canvas_area(canvas), 0), (struct style){0}, false);
	line_editor_draw(&editor, area_row(canvas_area(canvas), 1), (struct style){0}, true);
	expect_screen(canvas, "efgh\n****\n");
	assert_int_equal(canvas_cursor(canvas).col, 4);
	line_editor_finish(&editor);
	canvas_destroy(canvas);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(readline_keys_edit_the_line),
		cmocka_unit_test(a_grapheme_is_passed_and_erased_whole),
		cmocka_unit_test(a_paste_is_one_line_of_text),
		cmocka_unit_test(the_callers_keys_are_left_alone),
		cmocka_unit_test(a_long_line_scrolls_to_its_cursor_and_a_secret_is_stars),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
