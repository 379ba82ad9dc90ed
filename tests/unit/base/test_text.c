#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "support/unit.h"

TEST(controls_and_invalid_bytes_become_visible)
{
	char *text = text_printable("a\x1b[2J\n\xc2\x9b\xff\xe2\x80\xae\xe2\x80\xac é");
	assert_string_equal(text, "a\\x1b[2J\\n\\u009b\\xff\\u202e\\u202c é");
	free(text);
}

TEST(any_bytes_give_printable_text_that_fits)
{
	uint64_t seed = 3;
	for (int round = 0; round < 3000; round++) {
		static const char parts[] = "a\x1b\x07\x7f\xc2\x9b\xe6\x97\xa5\xf0\x9f\x98\x80";
		char bytes[30];
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = parts[rng_below(&seed, sizeof(parts))];
		size_t size = 1 + rng_below(&seed, 60);
		char *out = xmalloc(size);
		text_copy_printable(out, size, (struct span){bytes, sizeof(bytes)});
		assert_true(utf8_valid(span_of(out)));
		for (struct span rest = span_of(out); rest.length > 0;) {
			uint32_t codepoint = 0;
			rest = span_after(rest, utf8_decode(rest, &codepoint));
			assert_false(codepoint_is_control(codepoint));
		}
		free(out);
	}
}

TEST(slips_get_a_suggestion_and_other_words_none)
{
	const char *const commands[] = {"attach", "ls", "rename", "rm", "signal", NULL};
	assert_string_equal(text_suggest("atach", commands), "attach");
	assert_string_equal(text_suggest("sl", commands), "ls");
	assert_string_equal(text_suggest("SIG", commands), "signal");
	assert_null(text_suggest("frobnicate", commands));
	assert_null(text_suggest("", commands));
	assert_null(text_suggest("*", (const char *const[]){"1", NULL}));
}

TEST(an_error_is_safe_to_print_and_can_gain_context)
{
	struct error error;
	assert_false(error_set_errno(&error, ENOENT, "cannot open %s", "\x1b]0;x"));
	error_advise(&error, "try again");
	error_wrap(&error, "upload %d", 1);
	assert_int_equal(error.kind, ERROR_NOT_FOUND);
	assert_string_equal(error.cause,
	                    "upload 1: cannot open \\x1b]0;x: No such file or directory");
	assert_string_equal(error.next_step, "try again");
}

TEST(a_quoted_word_of_any_bytes_stays_one_word_of_one_command)
{
	static const char awkward[] = "a \t\n'\"\\;#-$\xff";
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		char word[8] = "";
		for (size_t i = rng_below(&seed, sizeof(word)); i-- > 0;)
			word[i] = awkward[rng_below(&seed, sizeof(awkward) - 1)];
		struct buffer line = {0};
		words_quote(&line, word);
		buffer_append_text(&line, " b;c # d");
		struct span rest = buffer_span(&line);
		struct strv words = {0};
		assert_true(words_take_command(&rest, &words));
		assert_int_equal(words.count, 2);
		assert_string_equal(words.items[0], word);
		assert_true(words_take_command(&rest, &words));
		assert_int_equal(words.count, 3);
		assert_int_equal(rest.length, 0);
		strv_finish(&words);
		buffer_finish(&line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(controls_and_invalid_bytes_become_visible),
		cmocka_unit_test(any_bytes_give_printable_text_that_fits),
		cmocka_unit_test(slips_get_a_suggestion_and_other_words_none),
		cmocka_unit_test(a_quoted_word_of_any_bytes_stays_one_word_of_one_command),
		cmocka_unit_test(an_error_is_safe_to_print_and_can_gain_context),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
