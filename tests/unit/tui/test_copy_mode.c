#include <stdio.h>
#include <stdlib.h>

#include "loop/loop.h"
#include "tui/features/copy/copy_mode.h"
#include "tui/features/copy/url_picker.h"
#include "typist.h"

#define WHEEL_UP "\033[<64;1;2M"
#define WHEEL_DOWN "\033[<65;1;2M"
#define COMMAND(line, output) \
	"\033]133;A\a$ \033]133;B\a" line "\r\n\033]133;C\a" output "\033]133;D;0\a"

/* A pane of 20x4, below one row of something else. */
struct pane {
	struct loop *loop;
	struct terminal *terminal;
	struct canvas *canvas;
	const struct keymap *keys;
	struct scope *scope;
	struct copy_mode *copy;
	char *copied;
	int changes;
};

static void on_copied(void *context, struct span text)
{
	struct pane *pane = context;
	free(pane->copied);
	pane->copied = xstrndup(text.data, text.length);
}

static void on_changed(void *context)
{
	((struct pane *)context)->changes++;
}

static int set_up(void **state)
{
	struct pane *pane = *state = xcalloc(1, sizeof(*pane));
	pane->loop = loop_create_manual();
	pane->terminal = terminal_create(20, 4, 6000, NULL, NULL);
	pane->canvas = canvas_create(20, 5);
	pane->keys = usual_keymap();
	return 0;
}

static int tear_down(void **state)
{
	struct pane *pane = *state;
	loop_destroy(pane->loop);
	terminal_destroy(pane->terminal);
	canvas_destroy(pane->canvas);
	free(pane->copied);
	free(pane);
	return 0;
}

static struct area body(const struct pane *pane)
{
	return area_part(canvas_area(pane->canvas), 0, 1, terminal_cols(pane->terminal), 4);
}

static void start(struct pane *pane, enum copy_start how)
{
	static const struct copy_callbacks callbacks = {on_copied, on_changed};
	scope_destroy(pane->scope);
	pane->scope = scope_create(loop_scope(pane->loop));
	pane->copy = copy_mode_create(&(struct copy_options){pane->scope, pane->terminal,
	                                                     pane->keys, &callbacks, pane,
	                                                     body(pane), .start = how});
}

static void print(struct pane *pane, const char *output)
{
	terminal_write(pane->terminal, span_of(output));
}

static void print_numbers(struct pane *pane, int first, int last)
{
	for (int number = first; number <= last; number++) {
		char line[32];
		snprintf(line, sizeof(line), "line %d\r\n", number);
		print(pane, line);
	}
}

static int take(void *copy, const struct input_event *event)
{
	return copy_mode_input(copy, event);
}

static enum copy_result press(struct pane *pane, const char *keys)
{
	return type_into(take, pane->copy, keys, 1);
}

static const struct canvas *drawn(struct pane *pane)
{
	canvas_clear(pane->canvas);
	copy_mode_draw(pane->copy, body(pane), plain_theme(), true);
	return pane->canvas;
}

static void expect_copied(struct pane *pane, const char *keys, const char *expected)
{
	xstrset(&pane->copied, "");
	start(pane, COPY_START_KEYS);
	assert_int_equal(press(pane, keys), COPY_LEAVE);
	assert_string_equal(pane->copied, expected);
}

TEST(the_view_holds_still_under_a_flood_and_a_repaint)
{
	struct pane *pane = *state;
	print_numbers(pane, 1, 10);
	start(pane, COPY_START_KEYS);
	press(pane, "\031\031");
	const char *expected = "\nline 6          2/7\nline 7\nline 8\nline 9\n";
	expect_screen(drawn(pane), expected);
	print(pane, "\033[H\033[2J");
	print_numbers(pane, 11, 9000);
	expect_screen(drawn(pane), expected);
	press(pane, "rG");
	assert_true(screen_has(drawn(pane), "line 9000"));
}

TEST(vi_motions_pick_out_text)
{
	struct pane *pane = *state;
	print(pane, "  foo.bar 日本語 x\r\nsecond line\r\n\r\nlast");
	expect_copied(pane, "g^vey", "foo");
	expect_copied(pane, "gwvEy", "foo.bar");
	expect_copied(pane, "g4wvly", "日本");
	expect_copied(pane, "gjv$y", "second line");
	expect_copied(pane, "gj$vby", "line");
	expect_copied(pane, "gjvtny", "seco");
	expect_copied(pane, "gjvfn;y", "second lin");
	expect_copied(pane, "g}jv$y", "last");
	expect_copied(pane, "gjwvloBy", "second li");
}

TEST(copied_text_has_no_padding_or_false_line_breaks)
{
	struct pane *pane = *state;
	print(pane, "a line that is too long for the pane\r\nab   \r\n");
	expect_copied(pane, "gY", "a line that is too long for the pane");
	expect_copied(pane, "gVGy", "a line that is too long for the pane\nab");
	expect_copied(pane, "gjv0y", "a line that is too lo");
	expect_copied(pane, "gl\026jjly", " l\nng\nb");
}

TEST(a_selection_stays_on_its_text_through_a_resize)
{
	struct pane *pane = *state;
	print(pane, "alpha beta gamma delta epsilon zeta\r\n");
	print_numbers(pane, 1, 10);
	start(pane, COPY_START_KEYS);
	press(pane, "g3wvee");
	terminal_resize(pane->terminal, 9, 4);
	drawn(pane);
	press(pane, "y");
	assert_string_equal(pane->copied, "delta epsilon");
}

TEST(search_follows_the_typing_and_highlights_every_match)
{
	struct pane *pane = *state;
	print_numbers(pane, 1, 40);
	start(pane, COPY_START_SEARCH);
	press(pane, "e 1");
	const struct canvas *canvas = drawn(pane);
	assert_true(screen_has(canvas, "line 19\n search ^ e 1"));
	assert_int_equal(canvas_row(canvas, 3)[3].style.background,
	                 plain_theme()->current_match.background);
	assert_int_equal(canvas_row(canvas, 2)[3].style.background,
	                 plain_theme()->match.background);
	assert_int_equal(canvas_row(canvas, 2)[2].style.background, COLOR_DEFAULT);
	press(pane, ESCAPE);
	assert_true(screen_has(drawn(pane), "line 40"));
	expect_copied(pane, "?e 1\rnnNY", "line 18");
	expect_copied(pane, "/e 3\rY", "line 3");
}

TEST(a_regex_is_a_switch_away_and_a_bad_one_is_not_accepted)
{
	struct pane *pane = *state;
	print_numbers(pane, 1, 40);
	expect_copied(pane, "?\022e [12]7$\rY", "line 27");
	start(pane, COPY_START_SEARCH);
	press(pane, "(");
	assert_true(screen_has(drawn(pane), "no ma"));
	press(pane, "\022\r");
	assert_true(screen_has(drawn(pane), "regex ^ ("));
}

TEST(a_long_search_goes_on_between_keys)
{
	struct pane *pane = *state;
	print(pane, "needle\r\n");
	print_numbers(pane, 1, 5000);
	start(pane, COPY_START_SEARCH);
	press(pane, "needle\r");
	assert_true(screen_has(drawn(pane), "searching"));
	loop_settle(pane->loop);
	assert_int_equal(pane->changes, 1);
	press(pane, "Y");
	assert_string_equal(pane->copied, "needle");
}

TEST(prompt_marks_give_jumps_and_outputs)
{
	struct pane *pane = *state;
	struct buffer output = {0};
	assert_false(copy_last_output(pane->terminal, &output));
	print(pane, COMMAND("one", "a\r\nb\r\n") COMMAND("two", "c\r\nd\r\n") "\033]133;A\a$ ");
	expect_copied(pane, "[[Y", "$ one");
	expect_copied(pane, "g]Y", "$ two");
	expect_copied(pane, "gjOy", "a\nb");
	assert_true(copy_last_output(pane->terminal, &output));
	assert_string_equal(buffer_text(&output), "c\nd\n");
	buffer_finish(&output);
}

TEST(the_wheel_scrolls_without_becoming_a_mode)
{
	struct pane *pane = *state;
	print_numbers(pane, 1, 10);
	start(pane, COPY_START_MOUSE);
	assert_int_equal(press(pane, WHEEL_UP), COPY_STAY);
	assert_true(screen_has(drawn(pane), "line 5"));
	assert_int_equal(press(pane, "q"), COPY_PASS_ON);
	assert_int_equal(press(pane, WHEEL_DOWN), COPY_LEAVE);
}

TEST(drags_and_repeated_clicks_copy_on_release)
{
	static const char *const by_clicks[] = {"", "src/main.c", "see src/main.c now and later"};
	struct pane *pane = *state;
	print(pane, "see src/main.c now and later");
	for (int clicks = 1; clicks <= 3; clicks++) {
		xstrset(&pane->copied, "");
		start(pane, COPY_START_MOUSE);
		assert_int_equal(type_into(take, pane->copy, "\033[<0;7;2M\033[<0;7;2m", clicks),
		                 COPY_LEAVE);
		assert_string_equal(pane->copied, by_clicks[clicks - 1]);
	}
	start(pane, COPY_START_MOUSE);
	assert_int_equal(press(pane, "\033[<0;2;3M\033[<32;16;2M"), COPY_STAY);
	assert_int_equal(press(pane, "\033[<0;16;2m"), COPY_LEAVE);
	assert_string_equal(pane->copied, "now and");
}

TEST(a_drag_above_the_pane_keeps_scrolling)
{
	struct pane *pane = *state;
	print_numbers(pane, 1, 6);
	start(pane, COPY_START_MOUSE);
	press(pane, "\033[<0;6;2M\033[<32;1;1M");
	loop_advance(pane->loop, 1000);
	assert_int_equal(press(pane, "\033[<0;1;1m"), COPY_STAY);
	assert_string_equal(pane->copied, "line 1\nline 2\nline 3\nline 4");
}

TEST(keys_can_be_rebound_and_mistakes_are_named)
{
	struct pane *pane = *state;
	struct config *config = config_parse(
		"config", span_of("[keys.copy]\ncopy-line = q\nselct = x\nleave = Nope\n"));
	keymap_with(config);
	print(pane, "text");
	expect_copied(pane, "Yq", "text");
	assert_int_equal(config->problem_count, 2);
	assert_non_null(strstr(config->problems[0].text, "did you mean \"select\""));
	assert_non_null(strstr(config->problems[1].text, "config:4"));
	config_destroy(config);
}

TEST(the_cursor_stays_in_the_pane_whatever_is_pressed)
{
	static const char keys[] = "hjklwbeWBE0^$fFtT;,{}[]HMLKJgG/?nN*#vVOor3\026\025\004\r";
	struct pane *pane = *state;
	uint64_t seed = 11;
	print(pane, COMMAND("ls", "日本語のとても長い行がここにあります a.b\r\n\r\nx\r\n"));
	print_numbers(pane, 1, 9);
	start(pane, COPY_START_KEYS);
	for (int round = 0; round < 4000; round++) {
		if (round % 50 == 0)
			terminal_resize(pane->terminal, 14 + (int)rng_below(&seed, 7),
			                1 + (int)rng_below(&seed, 6));
		if (press(pane, (char[]){keys[rng_below(&seed, sizeof(keys) - 1)], '\0'}) !=
		    COPY_STAY)
			start(pane, COPY_START_KEYS);
		struct terminal_cursor cursor = canvas_cursor(drawn(pane));
		assert_true(cursor.visible && area_contains(body(pane), cursor.col, cursor.row));
	}
}

TEST(the_url_picker_has_wrapped_urls_whole_and_newest_first)
{
	struct pane *pane = *state;
	assert_null(url_picker_create(pane->terminal));
	print(pane, "http://a.example/\r\nsee https://example.com/a/very/long/path?x=1.\r\n");
	struct dialog *picker = url_picker_create(pane->terminal);
	assert_string_equal(menu_label(picker), "https://example.com/a/very/long/path?x=1");
	dialog_destroy(picker);
}

#define IN_PANE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_PANE(the_view_holds_still_under_a_flood_and_a_repaint),
		IN_PANE(vi_motions_pick_out_text),
		IN_PANE(copied_text_has_no_padding_or_false_line_breaks),
		IN_PANE(a_selection_stays_on_its_text_through_a_resize),
		IN_PANE(search_follows_the_typing_and_highlights_every_match),
		IN_PANE(a_regex_is_a_switch_away_and_a_bad_one_is_not_accepted),
		IN_PANE(a_long_search_goes_on_between_keys),
		IN_PANE(prompt_marks_give_jumps_and_outputs),
		IN_PANE(the_wheel_scrolls_without_becoming_a_mode),
		IN_PANE(drags_and_repeated_clicks_copy_on_release),
		IN_PANE(a_drag_above_the_pane_keeps_scrolling),
		IN_PANE(keys_can_be_rebound_and_mistakes_are_named),
		IN_PANE(the_cursor_stays_in_the_pane_whatever_is_pressed),
		IN_PANE(the_url_picker_has_wrapped_urls_whole_and_newest_first),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
