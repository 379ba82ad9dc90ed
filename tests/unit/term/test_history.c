#include <stdlib.h>

#include "term/snapshot.h"
#include "unit/term/helpers.h"

static void feed_numbers(struct terminal *terminal, int from, int to)
{
	struct buffer output = {0};
	for (int number = from; number < to; number++)
		buffer_printf(&output, "%d\r\n", number);
	terminal_write(terminal, buffer_span(&output));
	buffer_finish(&output);
}

static void assert_line(const struct terminal *terminal, int64_t line, const char *expected)
{
	assert_text(terminal, (struct range){{line, 0}, {line, 1000}}, 0, expected);
}

TEST(a_line_keeps_its_number_until_the_limit_drops_it)
{
	struct terminal *terminal = terminal_showing(10, 3, "");
	feed_numbers(terminal, 0, 900);
	assert_line(terminal, 500, "500");
	feed_numbers(terminal, 900, 1400);
	assert_line(terminal, 500, "500");
	assert_int_equal(terminal_screen_line(terminal), 1398);
	assert_int_equal(terminal_first_line(terminal), 398);
	assert_int_equal(terminal_line(terminal, 397)->length, 0);
	terminal_set_scrollback(terminal, 2);
	assert_history(terminal, "1396\n1397");
	terminal_set_scrollback(terminal, 0);
	feed_numbers(terminal, 0, 5);
	assert_history(terminal, "");
	terminal_destroy(terminal);
}

TEST(only_lines_that_leave_the_top_of_the_main_screen_are_kept)
{
	struct terminal *terminal = terminal_showing(6, 4, "\033[4Hinput\033[1;3ra\r\nb\r\nc\r\nd");
	assert_history(terminal, "a");
	assert_screen(terminal, "b\nc\nd\ninput");
	feed(terminal, "\033[2;4r\033[S\033[r\033[M\033[?1049hx\n\n\n\n\n\033[2J\033[?1049l");
	assert_history(terminal, "a");
	terminal_destroy(terminal);
}

TEST(clearing_the_screen_keeps_it_in_history_until_that_is_cleared)
{
	struct terminal *terminal = terminal_showing(6, 4, "a\r\nb\033[H\033[2Jc");
	assert_history(terminal, "a\nb");
	terminal_resize(terminal, 8, 9);
	assert_screen(terminal, "c");
	feed(terminal, "\033[3J");
	assert_history(terminal, "");
	terminal_destroy(terminal);
}

TEST(history_and_the_screen_reflow_with_the_cursor)
{
	struct terminal *terminal = terminal_showing(8, 2, "0123456789\r\nab日本語\r\n$ typed");
	terminal_resize(terminal, 5, 2);
	assert_history(terminal, "01234\n56789\nab日\n本語");
	assert_screen(terminal, "$ typ\ned");
	assert_cursor(terminal, 1, 2);
	terminal_resize(terminal, 20, 4);
	assert_screen(terminal, "0123456789\nab日本語\n$ typed");
	assert_cursor(terminal, 2, 7);
	terminal_resize(terminal, 7, 4);
	feed(terminal, "!");
	assert_everything(terminal, "0123456789\nab日本語\n$ typed!");
	terminal_destroy(terminal);
}

TEST(a_narrow_window_costs_no_history)
{
	struct terminal *terminal = terminal_create(8, 1, 3, NULL, NULL);
	feed(terminal, "aaaaaaaa\r\nbbbbbbbb\r\ncccccccc\r\n");
	terminal_resize(terminal, 2, 1);
	terminal_resize(terminal, 8, 1);
	assert_history(terminal, "aaaaaaaa\nbbbbbbbb\ncccccccc");
	terminal_destroy(terminal);
}

TEST(a_coloured_margin_adds_no_rows)
{
	struct terminal *terminal = terminal_showing(20, 3, "\033[44mab\033[K\033[m\r\ncd");
	terminal_resize(terminal, 4, 3);
	assert_screen(terminal, "ab\ncd");
	assert_int_equal(cell_at(terminal, 0, 3).style.background, COLOR_INDEXED | 4);
	terminal_destroy(terminal);
}

TEST(the_main_screen_reflows_under_a_full_screen_program)
{
	struct terminal *terminal =
		terminal_showing(8, 3, "abcdefg\r\n$ \033[?1049h\033[H12345678");
	terminal_resize(terminal, 4, 3);
	assert_screen(terminal, "1234");
	feed(terminal, "\033[?1049lx");
	assert_screen(terminal, "abcd\nefg\n$ x");
	terminal_destroy(terminal);
}

TEST(an_anchor_finds_its_character_after_a_resize)
{
	struct terminal *terminal =
		terminal_showing(8, 2, "0123456789abcdef\r\nx\r\ny\r\nlast one");
	struct anchor in_history = terminal_anchor(terminal, (struct position){1, 3});
	struct anchor on_screen = terminal_anchor(terminal, (struct position){4, 5});
	terminal_resize(terminal, 3, 2);
	struct position at = terminal_locate(terminal, in_history);
	assert_text(terminal, (struct range){at, {at.line, at.col + 1}}, 0, "b");
	at = terminal_locate(terminal, on_screen);
	assert_text(terminal, (struct range){at, {at.line, at.col + 1}}, 0, "o");
	terminal_destroy(terminal);
}

TEST(a_clone_holds_still_and_outlives_its_source)
{
	struct terminal *terminal = terminal_showing(10, 2, "");
	feed_numbers(terminal, 0, 600);
	struct terminal *clone = terminal_clone(terminal);
	feed_numbers(terminal, 5000, 5010);
	terminal_resize(clone, 10, 200);
	assert_line(terminal, 605, "5005");
	assert_line(terminal, 450, "450");
	terminal_destroy(terminal);
	assert_line(clone, 3, "3");
	assert_line(clone, 599, "599");
	assert_line(clone, 600, "");
	terminal_destroy(clone);
}

TEST(a_notice_overwrites_nothing_and_ends_a_cut_sequence)
{
	struct terminal *terminal = terminal_showing(6, 3, "a\r\nb\033[H\033(0\033]0;cut");
	terminal_notice(terminal, "a gap\033");
	feed(terminal, "NEXT");
	assert_everything(terminal, "a\nb\na gap\\x1b\nNEXT");
	assert_true(terminal_line_flags(terminal, 2) & LINE_NOTICE);
	feed(terminal, "\033(B\033[?1049h\033[Hvim");
	terminal_notice(terminal, "again");
	assert_screen(terminal, "vim");
	feed(terminal, "\033[?1049l$");
	assert_screen(terminal, "NEXT\nagain\n$");
	terminal_destroy(terminal);
}

TEST(interleaved_links_cannot_make_a_snapshot_huge)
{
	struct terminal *terminal = terminal_showing(200, 50, "");
	struct buffer bytes = {0};
	for (int parity = 0; parity < 2; parity++) {
		buffer_printf(&bytes, "\033]8;;http://%08000d\a", parity);
		for (int cell = parity; cell < 200 * 50; cell += 2)
			buffer_printf(&bytes, "\033[%d;%dHx", cell / 200 + 1, cell % 200 + 1);
	}
	terminal_write(terminal, buffer_span(&bytes));
	buffer_finish(&bytes);
	terminal_snapshot(terminal, 0, &bytes);
	assert_in_range(bytes.length, 1, 9 << 20);
	buffer_finish(&bytes);
	terminal_destroy(terminal);
}

TEST(a_snapshot_after_a_gap_goes_below_the_older_history)
{
	struct terminal *agent = terminal_showing(6, 2, "1\r\n2\r\n3\r\n4\r\n5");
	struct terminal *client = terminal_showing(6, 2, "old\033[?2004h\033[?1049h\033[31");
	struct buffer snapshot = {0};
	terminal_snapshot(agent, 1, &snapshot);
	terminal_notice(client, "gap");
	terminal_restart(client);
	terminal_write(client, buffer_span(&snapshot));
	assert_history(client, "old\ngap\n3");
	assert_screen(client, "4\n5");
	assert_false(terminal_modes(client)->bracketed_paste);
	buffer_finish(&snapshot);
	terminal_destroy(agent);
	terminal_destroy(client);
}

/* In a narrow window these lines take so many rows that most of them are compressed. */
TEST(old_lines_read_reflow_and_return_to_the_screen_like_recent_ones)
{
	struct terminal *terminal = terminal_create(4, 2, 100000, NULL, NULL);
	struct buffer expected = {0};
	for (int number = 0; number < 900; number++) {
		size_t start = expected.length;
		buffer_printf(&expected, "%0*d日本語", 100 + number % 50, number);
		feed(terminal, "\033[1m");
		terminal_write(terminal, span_after(buffer_span(&expected), start));
		feed(terminal, "\033[m\r\n");
		buffer_append_byte(&expected, '\n');
	}
	feed(terminal, "$");
	buffer_append_byte(&expected, '$');
	struct terminal *clone = terminal_clone(terminal);

	static const int sizes[][2] = {{4, 2}, {7, 3}, {200, 800}, {3, 2}, {200, 1000}};
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		terminal_resize(terminal, sizes[i][0], sizes[i][1]);
		assert_everything(terminal, buffer_text(&expected));
	}
	assert_history(terminal, "");
	assert_int_equal(cell_at(terminal, 0, 0).style.attributes, ATTRIBUTE_BOLD);
	terminal_destroy(terminal);
	assert_everything(clone, buffer_text(&expected));
	terminal_destroy(clone);
	buffer_finish(&expected);
}

static void feed_wide_lines(struct terminal *terminal, int from, int to)
{
	struct buffer output = {0};
	for (int number = from; number < to; number++)
		buffer_printf(&output, "%d %.*s\r\n", number, number % 7 * 3, "日本語日本語");
	terminal_write(terminal, buffer_span(&output));
	buffer_finish(&output);
}

/* From `distance` rows above the screen to its end. */
static char *text_from(const struct terminal *terminal, int distance)
{
	int64_t screen = terminal_screen_line(terminal);
	struct buffer text = {0};
	extract_text(terminal, (struct range){{screen - distance}, {screen + 1000}},
	             EXTRACT_KEEP_WRAPS, &text);
	return buffer_take(&text);
}

static void assert_same_from(const struct terminal *left, const struct terminal *right,
                             int distance)
{
	char *left_text = text_from(left, distance), *right_text = text_from(right, distance);
	assert_string_equal(left_text, right_text);
	free(left_text);
	free(right_text);
}

TEST(old_rows_are_counted_only_when_needed_and_come_out_the_same)
{
	struct terminal *lazy = terminal_create(20, 5, 12000, NULL, NULL);
	struct terminal *eager = terminal_create(20, 5, 12000, NULL, NULL);
	struct terminal *both[] = {lazy, eager};
	static const int sizes[][2] = {{7, 3}, {1, 900}, {30, 5}, {9, 4}};
	for (int step = 0; step < (int)COUNT_OF(sizes); step++) {
		for (size_t i = 0; i < COUNT_OF(both); i++) {
			feed_wide_lines(both[i], step * 9000, (step + 1) * 9000);
			terminal_resize(both[i], sizes[step][0], sizes[step][1]);
		}
		while (!terminal_rows_are_counted(eager))
			terminal_count_rows(eager);
		assert_same_from(lazy, eager, 10000);
	}
	assert_false(terminal_rows_are_counted(lazy));

	struct terminal *clone = terminal_clone(lazy);
	struct position old = {terminal_first_line(eager) + 700, 0};
	struct position found = terminal_locate(clone, terminal_anchor(eager, old));
	assert_int_equal(terminal_screen_line(clone) - found.line,
	                 terminal_screen_line(eager) - old.line);
	terminal_destroy(clone);

	for (size_t i = 0; i < COUNT_OF(both); i++)
		feed_wide_lines(both[i], 0, 1000);
	assert_same_from(lazy, eager, 1000000);
	assert_true(terminal_first_line(lazy) >= 0);
	terminal_destroy(lazy);
	terminal_destroy(eager);
}

TEST(overwriting_a_wide_character_on_one_column_adds_no_blank)
{
	static const char *const endings[] = {"", "\n\n\n"};
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		struct terminal *terminal = terminal_showing(1, 2, "日b\033[H");
		char output[8];
		snprintf(output, sizeof(output), "a%s", endings[i]);
		feed(terminal, output);
		assert_sound(terminal);
		terminal_resize(terminal, 10, 2);
		assert_line(terminal, 0, "ab");
		terminal_destroy(terminal);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_line_keeps_its_number_until_the_limit_drops_it),
		cmocka_unit_test(only_lines_that_leave_the_top_of_the_main_screen_are_kept),
		cmocka_unit_test(clearing_the_screen_keeps_it_in_history_until_that_is_cleared),
		cmocka_unit_test(history_and_the_screen_reflow_with_the_cursor),
		cmocka_unit_test(a_narrow_window_costs_no_history),
		cmocka_unit_test(a_coloured_margin_adds_no_rows),
		cmocka_unit_test(the_main_screen_reflows_under_a_full_screen_program),
		cmocka_unit_test(an_anchor_finds_its_character_after_a_resize),
		cmocka_unit_test(a_clone_holds_still_and_outlives_its_source),
		cmocka_unit_test(a_notice_overwrites_nothing_and_ends_a_cut_sequence),
		cmocka_unit_test(interleaved_links_cannot_make_a_snapshot_huge),
		cmocka_unit_test(a_snapshot_after_a_gap_goes_below_the_older_history),
		cmocka_unit_test(old_lines_read_reflow_and_return_to_the_screen_like_recent_ones),
		cmocka_unit_test(old_rows_are_counted_only_when_needed_and_come_out_the_same),
		cmocka_unit_test(overwriting_a_wide_character_on_one_column_adds_no_blank),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
