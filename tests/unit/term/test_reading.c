/* Selections, marks, search and URLs. */
#include <regex.h>

#include "search/pattern.h"
#include "search/search.h"
#include "term/urls.h"
#include "unit/term/helpers.h"

TEST(copied_text_has_no_padding_and_no_false_breaks)
{
	struct terminal *terminal =
		terminal_showing(6, 2, "one   two\r\nabcde日   \r\n\033[31mred");
	assert_everything(terminal, "one   two\nabcde日\nred");
	assert_text(terminal, (struct range){{3, 1}, {4, 2}}, 0, "日\nre");
	assert_text(terminal, (struct range){{0, 1}, {2, 3}}, EXTRACT_RECTANGLE, "ne\nwo\nbc");
	assert_text(terminal, (struct range){{4, 0}, {4, 6}}, EXTRACT_STYLES,
	            "\033[0;31mred\033[0m");
	assert_text(terminal, extract_paragraph(terminal, 1), 0, "one   two");
	terminal_destroy(terminal);
}

TEST(a_word_runs_across_a_wrap)
{
	struct terminal *terminal = terminal_showing(8, 4, "cc (src/日本.c) x");
	assert_text(terminal, extract_word(terminal, (struct position){1, 1}), 0, "src/日本.c");
	assert_text(terminal, extract_word(terminal, (struct position){0, 3}), 0, "(");
	assert_text(terminal, extract_word(terminal, (struct position){3, 3}), 0, "");
	terminal_destroy(terminal);
}

#define PROMPT "\033]133;A\a\033[J$ "
#define OUTPUT "\r\n\033]133;C\a"
#define DONE "\033]133;D;0\a"

static void assert_last_output(const struct terminal *terminal, const char *expected)
{
	struct range range;
	assert_true(extract_command_output(terminal, INT64_MAX, &range));
	assert_text(terminal, range, 0, expected);
}

TEST(marks_give_prompts_and_output_also_after_a_resize)
{
	struct terminal *terminal = terminal_showing(20, 2, PROMPT "ls");
	int64_t line;
	assert_false(extract_command_output(terminal, 1, &(struct range){0}));
	feed(terminal, OUTPUT "a\r\nb");
	assert_last_output(terminal, "a\nb");
	feed(terminal, "\r\n" DONE PROMPT "printf");
	assert_last_output(terminal, "a\nb\n");
	assert_true(extract_prompt(terminal, 3, true, &line));
	assert_int_equal(line, 0);
	assert_true(extract_prompt(terminal, 0, false, &line));
	assert_int_equal(line, 3);
	assert_false(extract_prompt(terminal, 3, false, &line));

	feed(terminal, OUTPUT "no line end" DONE PROMPT);
	terminal_resize(terminal, 4, 2);
	assert_last_output(terminal, "no line end");
	terminal_resize(terminal, 30, 2);
	assert_last_output(terminal, "no line end");
	feed(terminal, "true" OUTPUT DONE PROMPT);
	assert_last_output(terminal, "");
	terminal_destroy(terminal);
}

static void log_match(void *log, struct range match)
{
	buffer_printf(log, "%d:%d-%d:%d ", (int)match.start.line, match.start.col,
	              (int)match.end.line, match.end.col);
}

static bool find(struct search *search, const struct terminal *terminal, struct position from,
                 bool backward, struct range *match)
{
	enum search_result result;
	do
		result = search_next(search, terminal, &from, backward, 7, match);
	while (result == SEARCH_UNFINISHED);
	return result == SEARCH_FOUND;
}

/* Going forward, going backward and highlighting must all find the same matches. */
static void assert_matches(const struct terminal *terminal, const char *pattern, unsigned flags,
                           const char *expected)
{
	struct search *search = search_create(pattern, flags, &(struct error){0});
	struct buffer log = {0};
	struct range matches[8];
	size_t count = 0;
	for (int whole = 0; whole < 2; whole++) {
		search_each(search, terminal, 0, 1100, whole * INT64_MAX, log_match, &log);
		assert_buffer(&log, expected);
	}

	struct position from = {0, 0};
	while (find(search, terminal, from, false, &matches[count])) {
		log_match(&log, matches[count]);
		from = matches[count++].end;
	}
	assert_buffer(&log, expected);

	struct range match;
	for (from = (struct position){INT64_MAX}; count > 0; from = match.start) {
		assert_true(find(search, terminal, from, true, &match));
		assert_int_equal(position_compare(match.start, matches[--count].start), 0);
	}
	assert_false(find(search, terminal, from, true, &match));
	search_destroy(search);
}

TEST(search_finds_text_across_wraps_but_not_across_line_ends)
{
	struct terminal *terminal = terminal_showing(6, 2, "日本 Error 42\r\nÉrr\r\nor error");
	assert_matches(terminal, "error", SEARCH_SMART_CASE, "0:5-1:4 4:3-5:2 ");
	assert_matches(terminal, "Error", SEARCH_SMART_CASE, "0:5-1:4 ");
	assert_matches(terminal, "érr", SEARCH_SMART_CASE, "3:0-3:3 ");
	assert_matches(terminal, "本", 0, "0:2-0:4 ");
	assert_matches(terminal, "r.", 0, "");
	assert_matches(terminal, "\\d+$", SEARCH_REGEX, "1:5-2:1 ");
	assert_matches(terminal, "[\\d]*", SEARCH_REGEX, "1:5-2:1 ");
	assert_matches(terminal, "^.rr\\b", SEARCH_REGEX, "3:0-3:3 ");
	assert_matches(terminal, "^é\\S", SEARCH_REGEX | SEARCH_SMART_CASE, "3:0-3:2 ");
	terminal_destroy(terminal);
}

TEST(search_finds_each_match_once_in_a_very_long_line)
{
	struct terminal *terminal = terminal_showing(100, 2, "");
	for (int i = 0; i < 5; i++)
		feed(terminal, "needle.\033[999b.\033[999b.\033[999b.\033[999b.\033[999b.\033[92b");
	assert_matches(terminal, "needle", 0,
	               "0:0-0:6 50:99-51:5 101:98-102:4 152:97-153:3 203:96-204:2 ");
	assert_matches(terminal, "(ne+dle)*", SEARCH_REGEX,
	               "0:0-0:6 50:99-51:5 101:98-102:4 152:97-153:3 203:96-204:2 ");
	assert_matches(terminal, "\\b[nd]", SEARCH_REGEX,
	               "0:0-0:1 50:99-50:100 101:98-101:99 152:97-152:98 203:96-203:97 ");
	assert_matches(terminal, "^.", SEARCH_REGEX, "0:0-0:1 ");
	terminal_destroy(terminal);
}

TEST(a_match_may_be_as_long_as_its_line_and_is_found_in_slices)
{
	struct terminal *terminal = terminal_showing(100, 2, "before\r\n.START");
	for (int i = 0; i < 50; i++)
		feed(terminal, "é\033[999b");
	feed(terminal, "END.\r\nEND");
	struct search *search = search_create("START.*END", SEARCH_REGEX, &(struct error){0});
	struct buffer shown = {0};
	search_each(search, terminal, 250, 2, 60000, log_match, &shown);
	assert_buffer(&shown, "1:1-501:9 ");
	for (int backward = 0; backward < 2; backward++) {
		struct position from = {backward ? INT64_MAX : 0};
		struct range match;
		assert_int_equal(search_next(search, terminal, &from, backward, 400, &match),
		                 SEARCH_UNFINISHED);
		assert_true(find(search, terminal, from, backward, &match));
		struct buffer log = {0};
		log_match(&log, match);
		assert_buffer(&log, "1:1-501:9 ");
	}
	/* One that is left unfinished may outlive its terminal. */
	struct position from = {1, 0};
	assert_int_equal(search_next(search, terminal, &from, false, 50, &(struct range){0}),
	                 SEARCH_UNFINISHED);
	terminal_destroy(terminal);
	search_destroy(search);
}

static void append_random_pattern(struct buffer *out, uint64_t *seed, int depth)
{
	static const char *const atoms[] = {"a",     "b",     "c",    ".",   "[ab]",
	                                    "[^a]",  "[]a]",  "\\w",  "\\W", "[^[:alpha:]]",
	                                    "[\\a]", "(^|a)", "(b|$)"};
	static const char *const repeats[] = {"", "", "", "*", "+", "?", "{2}", "{1,2}", "{2,}"};
	for (size_t count = 1 + rng_below(seed, 3); count > 0; count--) {
		if (depth > 0 && rng_below(seed, 4) == 0) {
			buffer_append_text(out, "(");
			append_random_pattern(out, seed, depth - 1);
			buffer_append_text(out, "|");
			append_random_pattern(out, seed, depth - 1);
			buffer_append_text(out, ")");
		} else {
			buffer_append_text(out, atoms[rng_below(seed, COUNT_OF(atoms))]);
		}
		buffer_append_text(out, repeats[rng_below(seed, COUNT_OF(repeats))]);
	}
}

TEST(patterns_match_the_lines_that_the_c_library_matches)
{
	uint64_t seed = 1;
	for (int round = 0; round < 3000; round++) {
		struct buffer source = {0};
		buffer_append_text(&source, round % 3 ? "" : "^");
		append_random_pattern(&source, &seed, 1);
		buffer_append_text(&source, round % 5 ? "" : "$");
		char line[10] = "";
		for (size_t i = 1 + rng_below(&seed, 8); i-- > 0;)
			line[i] = "abc]\\"[rng_below(&seed, 5)];
		regex_t expected;
		assert_int_equal(regcomp(&expected, source.data, REG_EXTENDED), 0);
		struct pattern *pattern = pattern_create(source.data, false, &(struct error){0});
		if (!pattern ||
		    pattern_matches(pattern, line) == regexec(&expected, line, 0, NULL, 0))
			fail_msg("%s on %s", source.data, line);
		pattern_release(pattern);
		regfree(&expected);
		buffer_finish(&source);
	}
}

TEST(a_search_goes_on_where_its_slice_ended)
{
	struct terminal *terminal = terminal_showing(10, 2, "needle");
	for (int i = 0; i < 500; i++)
		feed(terminal, "\r\nhay");
	struct search *search = search_create("needle", 0, &(struct error){0});
	struct position from = {501, 0};
	struct range match;
	int slices = 0;
	for (; search_next(search, terminal, &from, true, 100, &match) == SEARCH_UNFINISHED;
	     slices++)
		feed(terminal, "\r\nmore");
	assert_int_equal(slices, 5);
	assert_text(terminal, match, 0, "needle");
	search_destroy(search);
	terminal_destroy(terminal);
}

TEST(a_wrong_pattern_is_a_usage_error)
{
	struct error error = {0};
	assert_null(search_create("a(", SEARCH_REGEX, &error));
	assert_int_equal(error.kind, ERROR_USAGE);
	assert_null(search_create("", 0, &error));
	assert_null(search_create("(a*)*\\1", SEARCH_REGEX, &error));
}

static void log_url(void *log, const char *url, struct range range)
{
	buffer_printf(log, "%s ", url);
}

static void assert_urls(const char *output, int first, const char *expected)
{
	struct terminal *terminal = terminal_showing(16, 8, output);
	struct buffer log = {0};
	urls_each(terminal, first, 8, log_url, &log);
	assert_buffer(&log, expected);
	terminal_destroy(terminal);
}

TEST(urls_come_whole_and_without_the_sentence_around_them)
{
	assert_urls("(see https://a.example/b_(c)?d=1), or <ftp://e>.", 0,
	            "https://a.example/b_(c)?d=1 ftp://e ");
	assert_urls("http://a.example/wrapped.", 1, "http://a.example/wrapped ");
	assert_urls("│http://a/é│ http:// mailto:x@y", 0, "http://a/é mailto:x@y ");
	assert_urls("\033]8;;http://target\ahttp://label\033]8;;\a", 0, "http://target ");
}

TEST(a_url_that_a_program_broke_at_the_edge_is_joined)
{
	assert_urls("http://a.example\r\n/login?code=1234\r\n56", 0,
	            "http://a.example/login?code=123456 ");
	assert_urls("  http://a.exa\r\n  mple/login?c\r\n  ode=12\r\n  Done.", 0,
	            "http://a.example/login?code=12 ");
	assert_urls("  http://a\r\n  b/c", 0, "http://a ");
	assert_urls("http://a.example\r\nDone.", 0, "http://a.example ");
	assert_urls("http://a.example\r\nhttp://b", 0, "http://a.example http://b ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(copied_text_has_no_padding_and_no_false_breaks),
		cmocka_unit_test(a_word_runs_across_a_wrap),
		cmocka_unit_test(marks_give_prompts_and_output_also_after_a_resize),
		cmocka_unit_test(search_finds_text_across_wraps_but_not_across_line_ends),
		cmocka_unit_test(search_finds_each_match_once_in_a_very_long_line),
		cmocka_unit_test(a_match_may_be_as_long_as_its_line_and_is_found_in_slices),
		cmocka_unit_test(patterns_match_the_lines_that_the_c_library_matches),
		cmocka_unit_test(a_search_goes_on_where_its_slice_ended),
		cmocka_unit_test(a_wrong_pattern_is_a_usage_error),
		cmocka_unit_test(urls_come_whole_and_without_the_sentence_around_them),
		cmocka_unit_test(a_url_that_a_program_broke_at_the_edge_is_joined),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
