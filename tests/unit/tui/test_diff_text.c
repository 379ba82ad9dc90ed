/* A file's hunks as lines to draw: their numbers, their marks, and that they are printable. */
#include <string.h>

#include "base/text.h"
#include "support/mutate.h"
#include "tui/features/review/diff_text.h"

static struct diff_text diff_of(struct hunk_range range, struct span lines)
{
	struct diff_text diff = {0};
	assert_true(diff_text_add_hunks(&diff, &(struct hunk){range, span_of("@@"), lines}, 1));
	return diff;
}

/* `wanted` has the lines after the heading, with what has that mark in square brackets. */
static void assert_marks(const char *lines, enum diff_mark mark, const char *wanted)
{
	struct diff_text diff = diff_of((struct hunk_range){1, 1, 1, 1}, span_of(lines));
	struct buffer shown = {0};
	for (const struct diff_line *line = diff.lines + 1; line < diff.lines + diff.count;
	     line++) {
		bool was_marked = false;
		for (size_t i = line->start; i < line->start + line->length; i++) {
			bool is_marked = diff.marks.data[i] & mark;
			if (is_marked != was_marked)
				buffer_append_byte(&shown, is_marked ? '[' : ']');
			buffer_append_byte(&shown, diff.text.data[i]);
			was_marked = is_marked;
		}
		buffer_append_text(&shown, was_marked ? "]\n" : "\n");
	}
	assert_string_equal(buffer_text(&shown), wanted);
	buffer_finish(&shown);
	diff_text_finish(&diff);
}

TEST(only_the_words_that_differ_are_marked)
{
	assert_marks("-MOST = f(200, x);\n+LIMIT = f(500, x);\n", MARK_CHANGED,
	             "[MOST] = f([200], x);\n[LIMIT] = f([500], x);\n");
	assert_marks("-a b\n\\ No newline\n+a né b\n+all new\n", MARK_CHANGED,
	             "a b\n No newline\na [né ]b\nall new\n");
	assert_marks("-gone\n same\n+came\n", MARK_CHANGED, "gone\nsame\ncame\n");
}

TEST(controls_are_told_from_text_that_looks_like_them)
{
	assert_marks("+\\r\r\tb\033\377\n", MARK_SPELLED, "\\r[\\r]    b[\\x1b\\xff]\n");
}

TEST(a_line_that_one_side_lacks_is_numbered_as_the_next)
{
	struct diff_text diff = diff_of((struct hunk_range){5, 2, 8, 1}, span_of("-a\n b\n"));
	assert_int_equal(diff.lines[1].new_number, 8);
	assert_int_equal(diff.lines[2].new_number, 8);
	assert_int_equal(diff.lines[2].old_number, 6);
	diff_text_finish(&diff);
}

TEST(a_diff_at_the_limit_is_taken_and_a_larger_one_refused)
{
	struct buffer lines = {0};
	while (lines.length < DIFF_TEXT_MAX_LENGTH - 100)
		buffer_append_text(&lines, lines.length % 4096 < 2048 ? "-a,b,c.\n" : "+d;e;f!\n");
	struct diff_text diff = diff_of((struct hunk_range){0}, buffer_span(&lines));
	assert_int_equal(diff.count, 1 + lines.length / 8);
	diff_text_finish(&diff);
	buffer_printf(&lines, "+%100s\n", "");
	assert_false(diff_text_add_hunks(&diff, &(struct hunk){.lines = buffer_span(&lines)}, 1));
	assert_int_equal(diff.count, 0);
	buffer_finish(&lines);
}

TEST(any_bytes_become_printable_lines)
{
	struct buffer lines = {0};
	for (uint64_t seed = 1, round = 0; round < 5000; round++) {
		mutate(&lines, " a\n-b é\tc\n-\n\\ x\n+b 多 c\033[m\n+\n", &seed);
		struct diff_text diff = diff_of((struct hunk_range){0}, buffer_span(&lines));
		struct buffer printable = {0};
		text_append_printable(&printable, buffer_span(&diff.text));
		assert_string_equal(buffer_text(&printable), buffer_text(&diff.text));
		assert_int_equal(diff.marks.length, diff.text.length);
		buffer_finish(&printable);
		diff_text_finish(&diff);
	}
	buffer_finish(&lines);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_words_that_differ_are_marked),
		cmocka_unit_test(controls_are_told_from_text_that_looks_like_them),
		cmocka_unit_test(a_line_that_one_side_lacks_is_numbered_as_the_next),
		cmocka_unit_test(a_diff_at_the_limit_is_taken_and_a_larger_one_refused),
		cmocka_unit_test(any_bytes_become_printable_lines),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
