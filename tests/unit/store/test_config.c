#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "store/config.h"

static const char clean[] = "[keys]\n"
			    "prefix = C-a F11\n"
			    "split-beside = v\n"
			    "[terminal]\n"
			    "scrollback = 12000\n"
			    "shell = zsh -l\n"
			    "[ui]\n"
			    "mouse = off\n"
			    "theme = light\n"
			    "[endpoints]\n"
			    "default = prod\n";

static struct config *parse(const char *text)
{
	return config_parse("rc", span_of(text));
}

static void assert_words(const struct strv *words, const char *expected)
{
	char *joined = strv_join(words, "|");
	assert_string_equal(joined, expected);
	free(joined);
}

static void assert_reads_like_clean(struct span contents)
{
	struct config *config = config_parse("rc", contents);
	assert_string_equal(config->problem_count > 0 ? config->problems[0].text : "", "");
	assert_words(&config->prefix.words, "C-a|F11");
	assert_int_equal(config->binding_count, 1);
	assert_string_equal(config->bindings[0].action, "split-beside");
	assert_words(&config->bindings[0].keys, "v");
	assert_int_equal(config->scrollback, 12000);
	assert_words(&config->shell.words, "zsh|-l");
	assert_false(config->mouse);
	assert_int_equal(config->theme, THEME_LIGHT);
	assert_words(&config->default_endpoint.words, "prod");
	config_destroy(config);
}

static void assert_problem(const char *text, const char *expected)
{
	struct config *config = parse(text);
	assert_int_equal(config->problem_count, 1);
	assert_string_equal(config->problems[0].text, expected);
	config_destroy(config);
}

TEST(an_empty_file_gives_the_defaults)
{
	struct config *config = parse("");
	assert_int_equal(config->scrollback, 50000);
	assert_true(config->mouse && config->clipboard && config->sidebar);
	assert_int_equal(config->theme, THEME_AUTO);
	assert_int_equal(config->prefix.words.count + config->shell.words.count, 0);
	assert_int_equal(config->problem_count, 0);
	config_destroy(config);
}

TEST(every_line_end_and_encoding_reads_alike)
{
	static const struct {
		const char *mark, *line_end;
		int width, position; /* of an ASCII byte within its unit */
	} forms[] = {
		{"", "\n", 1, 0},           {"", "\r\n", 1, 0},
		{"", "\r", 1, 0},           {"\xef\xbb\xbf", "\r\n", 1, 0},
		{"\xff\xfe", "\r\n", 2, 0}, {"\xfe\xff", "\n", 2, 1},
	};
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct buffer contents = {0};
		buffer_append_text(&contents, forms[i].mark);
		for (const char *at = clean; *at; at++) {
			struct span bytes =
				*at == '\n' ? span_of(forms[i].line_end) : (struct span){at, 1};
			for (size_t j = 0; j < bytes.length; j++) {
				char unit[2] = {0};
				unit[forms[i].position] = bytes.data[j];
				buffer_append(&contents, unit, (size_t)forms[i].width);
			}
		}
		assert_reads_like_clean(buffer_span(&contents));
		buffer_finish(&contents);
	}
}

TEST(text_that_no_mark_explains_is_named_and_not_guessed)
{
	static const struct {
		struct span contents;
		const char *cause;
	} cases[] = {
		{{"[\0u\0i\0]\0", 8}, "UTF-16 with no byte-order mark"},
		{{"\xff\xfe[\0u", 5}, "starts as UTF-16, but"},
		{{"\xff\xfe\x00\xd8[\0", 6}, "starts as UTF-16, but"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct config *config = config_parse("rc", cases[i].contents);
		assert_int_equal(config->problem_count, 1);
		assert_non_null(strstr(config->problems[0].text, cases[i].cause));
		config_destroy(config);
	}
}

TEST(quotes_case_comments_and_indentation_change_nothing)
{
	assert_reads_like_clean(span_of("; mine\n"
	                                "  [ Keys ]  # comment\n"
	                                "\tPREFIX: C-a, F11 ; both\n"
	                                "    Split_Beside = 'v'# it's \"v\"\n"
	                                "[TERMINAL]\n"
	                                "  Scrollback\xc2\xa0=\xc2\xa0\"12,000\"\n"
	                                "    shell=\"zsh -l\"\n\n"
	                                "[ui]\n"
	                                "mouse = False\n"
	                                "theme = \u201cLight\u201d\n"
	                                "[endpoints]\n"
	                                "default = Prod"));
}

TEST(a_long_line_is_read_whole)
{
	char *text =
		xasprintf("#%5000d\n[terminal]\nshell = sh -c '%5000d x'\nscrollback = 7", 1, 2);
	struct config *config = parse(text);
	assert_int_equal(config->problem_count, 0);
	assert_int_equal(strlen(config->shell.words.items[2]), 5002);
	assert_int_equal(config->scrollback, 7);
	config_destroy(config);
	free(text);
}

TEST(punctuation_can_be_bound)
{
	struct config *config = parse("[keys]\n"
	                              "a = \" -\n"
	                              "b = '\"' \"#\" ';' : = [ ] , M-, C-;\n"
	                              "[keys.direct]\n"
	                              "a = None\n"
	                              "[keys.copy]\n"
	                              "a = '#' # only that\n");
	assert_int_equal(config->problem_count, 0);
	assert_int_equal(config->binding_count, 4);
	assert_words(&config->bindings[0].keys, "\"|-");
	assert_words(&config->bindings[1].keys, "\"|#|;|:|=|[|]|,|M-,|C-;");
	assert_string_equal(config->bindings[2].table, "direct");
	assert_int_equal(config->bindings[2].keys.count, 0);
	assert_string_equal(config->bindings[3].table, "copy");
	assert_int_equal(config->bindings[3].line, 7);
	assert_words(&config->bindings[3].keys, "#");
	config_destroy(config);
}

TEST(a_comma_in_a_command_is_kept)
{
	struct config *config = parse("[terminal]\nshell = echo a, b");
	assert_words(&config->shell.words, "echo|a,|b");
	config_destroy(config);
}

TEST(a_mistake_gives_file_line_and_suggestion)
{
	assert_problem("[terminal]\nscrolback = 5",
	               "rc:2: unknown setting \"scrolback\"; did you mean scrollback?");
	assert_problem("\r\n[termnal]\r\nscrollback = 5",
	               "rc:2: unknown section \"termnal\"; did you mean terminal?");
	assert_problem("mouse = on", "rc:1: mouse is in the wrong place; put it under [ui]");
	assert_problem("[ui]\ntheme = drak", "rc:2: theme cannot be \"drak\"; did you mean dark?");
	assert_problem("[ui]\nmouse = maybe", "rc:2: mouse cannot be \"maybe\"; use on or off");
	assert_problem(
		"[terminal]\nscrollback = 1.000",
		"rc:2: scrollback cannot be \"1.000\"; use a whole number from 0 to 10000000");
	assert_problem("set -g prefix C-a", "rc:1: cannot read this line; write NAME = VALUE");
	assert_problem("[ui\nmouse = on",
	               "rc:1: cannot read this line; write [SECTION] on a line of its own");
	assert_problem("[keys]\nzoom = #",
	               "rc:2: zoom has no value; give it one, in quotes if it starts with # or ;");
	assert_problem("[ui]\nmouse = on\nmouse = off",
	               "rc:3: mouse is set again, and this line wins; remove one of the two");
}

TEST(the_lines_around_mistakes_still_hold)
{
	struct config *config = parse("[terminal]\n???\nscrollback = -1\nclipboard = no\nx = y\n");
	config_complain(config, 4, "found later");
	assert_int_equal(config->scrollback, 50000);
	assert_false(config->clipboard);
	assert_int_equal(config->problem_count, 4);
	for (int i = 0; i < 4; i++)
		assert_int_equal(config->problems[i].line, i + 2);
	config_destroy(config);
}

TEST(a_named_file_that_is_missing_is_a_problem)
{
	struct config *config = config_load("/nonexistent/config");
	assert_int_equal(config->problem_count, 1);
	assert_int_equal(config->scrollback, 50000);
	config_destroy(config);
}

TEST(any_bytes_give_a_usable_config_and_printable_problems)
{
	static const char noise[] = "\0\r\n\033\"'#;=:[], \t\xff\xfe\xe2\x80\x9c-9";
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		char text[sizeof(clean)];
		memcpy(text, clean, sizeof(clean));
		for (size_t edits = 1 + rng_below(&seed, 12); edits > 0; edits--)
			text[rng_below(&seed, sizeof(text))] =
				noise[rng_below(&seed, sizeof(noise))];
		struct config *config = config_parse("rc", (struct span){text, sizeof(text) - 1});
		assert_in_range(config->scrollback, 0, 10000000);
		for (size_t i = 0; i < config->problem_count; i++) {
			assert_true(utf8_valid(span_of(config->problems[i].text)));
			assert_null(strpbrk(config->problems[i].text, "\033\r\n"));
		}
		config_destroy(config);
	}
}

TEST(a_value_in_an_older_encoding_is_reported_and_a_comment_is_not)
{
	struct config *config =
		config_parse("rc", span_of("[attention] # caf\xe9\nquestions = f\xfcr\n"));
	assert_int_equal(config->questions.words.count, 0);
	assert_int_equal(config->problem_count, 1);
	assert_string_equal(config->problems[0].text,
	                    "rc:2: the value of questions is not UTF-8; save the file as UTF-8");
	config_destroy(config);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_file_gives_the_defaults),
		cmocka_unit_test(every_line_end_and_encoding_reads_alike),
		cmocka_unit_test(text_that_no_mark_explains_is_named_and_not_guessed),
		cmocka_unit_test(quotes_case_comments_and_indentation_change_nothing),
		cmocka_unit_test(a_long_line_is_read_whole),
		cmocka_unit_test(punctuation_can_be_bound),
		cmocka_unit_test(a_comma_in_a_command_is_kept),
		cmocka_unit_test(a_mistake_gives_file_line_and_suggestion),
		cmocka_unit_test(the_lines_around_mistakes_still_hold),
		cmocka_unit_test(a_named_file_that_is_missing_is_a_problem),
		cmocka_unit_test(any_bytes_give_a_usable_config_and_printable_problems),
		cmocka_unit_test(a_value_in_an_older_encoding_is_reported_and_a_comment_is_not),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
