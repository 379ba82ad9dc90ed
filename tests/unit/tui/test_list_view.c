#include <stdio.h>

#include "tui/widgets/fuzzy.h"
#include "tui/widgets/list_view.h"
#include "typist.h"

static const char *const NAMES[] = {NULL, "default", "scratch", NULL, "web", "worker-b", "batch"};

static const char *name_of(void *context, size_t item)
{
	return NAMES[item];
}

static int take(void *list, const struct input_event *event)
{
	return list_view_input(list, usual_keymap(), event);
}

static enum list_result press(struct list_view *list, const char *keys)
{
	return type_into(take, list, keys, 1);
}

static void expect_drawn(struct list_view *list, int rows, const char *expected)
{
	struct canvas *canvas = canvas_create(12, rows);
	list_view_draw(list, canvas_area(canvas), plain_theme(), true);
	expect_screen(canvas, expected);
	canvas_destroy(canvas);
}

static struct list_view *list_of_names(bool picker)
{
	static const struct list_source sources[] = {{name_of}, {name_of, .picker = true}};
	struct list_view *list = list_view_create(&sources[picker], NULL);
	list_view_reload(list, COUNT_OF(NAMES));
	return list;
}

TEST(the_selection_skips_headings_and_lets_go_at_the_ends)
{
	struct list_view *list = list_of_names(false);
	assert_int_equal(press(list, UP), LIST_IGNORED);
	assert_int_equal(list_view_selected(list), 1);
	assert_int_equal(press(list, "jj"), LIST_HANDLED);
	assert_int_equal(list_view_selected(list), 4);
	assert_int_equal(press(list, "G" DOWN), LIST_IGNORED);
	assert_int_equal(press(list, "\r"), LIST_CHOSEN);
	list_view_reload(list, 4);
	assert_int_equal(list_view_selected(list), 2);
	list_view_reload(list, 0);
	assert_int_equal(list_view_selected(list), LIST_NO_ITEM);
	assert_int_equal(press(list, "jG\r"), LIST_HANDLED);
	list_view_destroy(list);
}

TEST(a_filter_keeps_matches_under_their_headings)
{
	struct list_view *list = list_of_names(false);
	press(list, "/wb");
	assert_true(list_view_is_typing(list));
	expect_drawn(list, 4, "\n web\n worker-b\n/wb\n");
	press(list, "x");
	expect_drawn(list, 2, " no match\n/wbx\n");
	press(list, "\177\t");
	assert_int_equal(press(list, "x"), LIST_IGNORED);
	size_t selected = list_view_selected(list);
	assert_int_equal(press(list, ESCAPE), LIST_HANDLED);
	assert_int_equal(list_view_selected(list), selected);
	assert_int_equal(press(list, ESCAPE), LIST_IGNORED);
	list_view_destroy(list);
}

TEST(a_picker_puts_the_best_match_first)
{
	struct list_view *list = list_of_names(true);
	press(list, "b");
	expect_drawn(list, 4, "> b\n batch\n worker-b\n web\n");
	assert_int_equal(press(list, DOWN "\r"), LIST_CHOSEN);
	assert_int_equal(list_view_selected(list), 5);
	list_view_destroy(list);
}

TEST(the_mouse_scrolls_and_selects)
{
	struct list_view *list = list_of_names(false);
	expect_drawn(list, 3, "           #\n default\n scratch\n");
	press(list, "\033[<65;1;1M");
	expect_drawn(list, 3, "\n web       #\n worker-b\n");
	assert_int_equal(press(list, "\033[<0;2;3M"), LIST_CLICKED);
	assert_int_equal(list_view_selected(list), 5);
	assert_int_equal(type_into(take, list, "\033[<0;2;3M", 2), LIST_CHOSEN);
	assert_int_equal(press(list, "\033[<0;2;4M"), LIST_IGNORED);
	list_view_destroy(list);
}

struct numbers {
	size_t asked;
	char label[24];
};

static const char *number_of(void *context, size_t item)
{
	struct numbers *numbers = context;
	numbers->asked++;
	snprintf(numbers->label, sizeof(numbers->label), "%zu", item);
	return numbers->label;
}

TEST(moving_in_a_huge_list_touches_only_what_is_shown)
{
	static const struct list_source source = {number_of};
	struct numbers numbers = {0};
	struct list_view *list = list_view_create(&source, &numbers);
	list_view_reload(list, 100000);
	numbers.asked = 0;
	press(list, PAGE_DOWN "Gk");
	expect_drawn(list, 2, " 99997     #\n 99998\n");
	assert_int_equal(numbers.asked, 2);
	press(list, "/77777");
	assert_int_equal(list_view_selected(list), 77777);
	assert_in_range(numbers.asked, 100000, 160000);
	list_view_destroy(list);
}

TEST(fuzzy_matching_prefers_runs_and_word_starts)
{
	assert_true(fuzzy_score("sp", "split pane") > fuzzy_score("sp", "swap"));
	assert_true(fuzzy_score("nt", "new tab") > fuzzy_score("nt", "unattended"));
	assert_true(fuzzy_score("tab", "the last tab") > fuzzy_score("tab", "take a backup"));
	assert_true(fuzzy_score("web", "web") > fuzzy_score("web", "web-2"));
	assert_true(fuzzy_score("pane  clo", "Close pane") > 0);
	assert_true(fuzzy_score("é", "École") > 0);
	assert_int_equal(fuzzy_score("W", "web"), 0);
	assert_int_equal(fuzzy_score("ba", "ab"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_selection_skips_headings_and_lets_go_at_the_ends),
		cmocka_unit_test(a_filter_keeps_matches_under_their_headings),
		cmocka_unit_test(a_picker_puts_the_best_match_first),
		cmocka_unit_test(the_mouse_scrolls_and_selects),
		cmocka_unit_test(moving_in_a_huge_list_touches_only_what_is_shown),
		cmocka_unit_test(fuzzy_matching_prefers_runs_and_word_starts),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
