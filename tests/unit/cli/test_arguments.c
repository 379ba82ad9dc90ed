#include "support/unit.h"

#include <string.h>

#include "cli/arguments.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct flag run_flags[] = {
	{"detach", 'd', NULL, ""},
	{"env", 0, "K=V", ""},
	{"timeout", 't', "T", ""},
	{"raw", 0, NULL, ""},
	{0},
};
static const struct command run = {
	.name = "exec",
	.operands = "SANDBOX",
	.flags = run_flags,
	.remote_status_flag = "raw",
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
};
static const struct command list = {.name = "ls", .max_operands = ANY_NUMBER};
static const struct command list_tokens = {.name = "token ls"};
static const struct command *const table[] = {&run, &list, &list_tokens, NULL};

static struct arguments parse(const char *const *words)
{
	struct arguments arguments;
	struct error error = {0};
	arguments_parse(&arguments, cli_grammar(table), words, &error);
	assert_string_equal(error.cause, "");
	return arguments;
}

static void assert_refused(const char *const *words, const char *cause, const char *next_step)
{
	struct arguments arguments;
	struct error error;
	assert_false(arguments_parse(&arguments, cli_grammar(table), words, &error));
	assert_int_equal(error.kind, ERROR_USAGE);
	assert_string_equal(error.cause, cause);
	assert_non_null(strstr(error.next_step, next_step));
	arguments_finish(&arguments);
}

TEST(global_flags_go_anywhere_in_any_form)
{
	const char *const *lines[] = {
		WORDS("-e", "prod", "token", "ls"),
		WORDS("token", "-eprod", "ls"),
		WORDS("token", "ls", "--endpoint=prod"),
		WORDS("-e", "ls", "token", "ls", "--endpoint", "prod"),
	};
	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct arguments arguments = parse(lines[i]);
		assert_ptr_equal(arguments.command, &list_tokens);
		assert_string_equal(arguments_value(&arguments, "endpoint"), "prod");
		arguments_finish(&arguments);
	}
}

TEST(nothing_after_two_dashes_is_a_flag)
{
	const char *const *words = WORDS("exec", "web", "--", "ls", "--help", "-e", "--");
	struct arguments arguments = parse(words);
	assert_ptr_equal(arguments.argv, words + 3);
	assert_false(arguments.help);
	assert_int_equal(arguments.flag_count, 0);
	arguments_finish(&arguments);

	arguments = parse(WORDS("ls", "-", "-9", "--", "-e"));
	assert_int_equal(arguments.operand_count, 3);
	assert_null(arguments.argv);
	arguments_finish(&arguments);
}

TEST(short_flags_bundle_and_values_repeat)
{
	struct arguments arguments =
		parse(WORDS("exec", "-dt2m", "--env", "A=1", "web", "--env=B=2"));
	struct strv values = {0};
	uint64_t timeout = 0;
	struct error error;
	arguments_values(&arguments, "env", &values);
	assert_true(arguments_has(&arguments, "detach"));
	assert_true(arguments_duration(&arguments, "timeout", &timeout, &error));
	assert_int_equal(timeout, 120000);
	assert_int_equal(values.count, 2);
	assert_string_equal(values.items[1], "B=2");
	strv_finish(&values);
	arguments_finish(&arguments);
}

TEST(slips_get_a_suggestion)
{
	assert_refused(WORDS("exce"), "unknown command \"exce\"", "dunemux exec");
	assert_refused(WORDS("token", "list"), "unknown command \"token list\"",
	               "dunemux token ls");
	assert_refused(WORDS("token"), "token needs a command after it", "ls");
	assert_refused(WORDS("exec", "web", "--detatch"), "unknown flag --detatch", "--detach?");
	assert_refused(WORDS("exec", "web", "--det"), "unknown flag --det", "--detach?");
	assert_refused(WORDS("exec", "web", "-env", "A=1"), "unknown flag -env", "--env?");
	assert_refused(WORDS("-d", "exec", "web"), "unknown flag -d", "after its name");
	assert_refused(WORDS("exec", "web", "make"), "unexpected argument \"make\"", "web -- make");
}

TEST(missing_and_surplus_values_are_refused)
{
	assert_refused(WORDS("exec"), "exec needs SANDBOX", "");
	assert_refused(WORDS("ls", "-e"), "--endpoint needs a value: NAME|URL", "");
	assert_refused(WORDS("ls", "-e", ""), "--endpoint needs a value: NAME|URL", "");
	assert_refused(WORDS("exec", "web", "--env", "--", "ls"), "--env needs a value: K=V", "");
	assert_refused(WORDS("exec", "web", "--detach=no"), "--detach takes no value", "");
}

TEST(an_unknown_flags_value_is_not_repeated)
{
	assert_refused(WORDS("ls", "--key=secret"), "unknown flag --key", "");
}

TEST(a_mistake_does_not_hide_whose_status_is_wanted)
{
	struct arguments arguments;
	struct error error;
	assert_false(arguments_parse(&arguments, cli_grammar(table),
	                             WORDS("--oops", "exec", "--raw"), &error));
	assert_string_equal(error.cause, "unknown flag --oops");
	assert_true(arguments_want_remote_status(&arguments));
	arguments_finish(&arguments);
}

TEST(any_words_are_read_or_refused)
{
	static const char *const pool[] = {"exec", "ls", "token", "help", "--",    "-",     "",
	                                   "-dd",  "-e", "-dt",   "--=",  "--env", "--raw", "web"};
	uint64_t seed = 2;
	for (int round = 0; round < 5000; round++) {
		const char *words[7] = {0};
		for (size_t i = rng_below(&seed, COUNT_OF(words)); i-- > 0;)
			words[i] = pool[rng_below(&seed, COUNT_OF(pool))];
		struct arguments arguments;
		struct error error = {0};
		bool parsed = arguments_parse(&arguments, cli_grammar(table), words, &error);
		assert_int_equal(error.kind, parsed ? ERROR_NONE : ERROR_USAGE);
		if (parsed && arguments.command == &run && !arguments.help)
			assert_int_equal(arguments.operand_count, 1);
		arguments_finish(&arguments);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(global_flags_go_anywhere_in_any_form),
		cmocka_unit_test(nothing_after_two_dashes_is_a_flag),
		cmocka_unit_test(short_flags_bundle_and_values_repeat),
		cmocka_unit_test(slips_get_a_suggestion),
		cmocka_unit_test(missing_and_surplus_values_are_refused),
		cmocka_unit_test(an_unknown_flags_value_is_not_repeated),
		cmocka_unit_test(a_mistake_does_not_hide_whose_status_is_wanted),
		cmocka_unit_test(any_words_are_read_or_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
