#include <string.h>

#include "client/attachment/echo.h"
#include "support/unit.h"

enum {
	PATIENCE_MS = 700
};

struct rig {
	struct echo echo;
	struct terminal *terminal;
	uint64_t now_ms;
	char shown[2 * ECHO_MAX_KEYS + 1];
};

static int set_up(void **state)
{
	struct rig *rig = test_calloc(1, sizeof(*rig));
	rig->terminal = terminal_create(40, 5, 100, NULL, NULL);
	rig->now_ms = 1;
	*state = rig;
	return 0;
}

static int tear_down(void **state)
{
	terminal_destroy(((struct rig *)*state)->terminal);
	test_free(*state);
	return 0;
}

static struct echo_moment moment(const struct rig *rig)
{
	return (struct echo_moment){rig->terminal, rig->now_ms, PATIENCE_MS};
}

static void type(struct rig *rig, const char *keys)
{
	echo_type(&rig->echo, moment(rig), span_of(keys));
}

static void print(struct rig *rig, const char *output)
{
	terminal_write(rig->terminal, span_of(output));
	echo_observe(&rig->echo, moment(rig));
}

/* With an erased cell as "_". */
static const char *shown(struct rig *rig)
{
	struct prediction prediction;
	int count = echo_predict(&rig->echo, moment(rig), &prediction) ? prediction.count : 0;
	for (int i = 0; i < count; i++)
		rig->shown[i] = prediction.glyphs[i] ? (char)prediction.glyphs[i] : '_';
	rig->shown[count] = '\0';
	return rig->shown;
}

static void start_echoing_line(struct rig *rig)
{
	print(rig, "$ ");
	type(rig, "e");
	print(rig, "e");
}

TEST(keys_show_from_the_line_s_first_echo_until_their_own)
{
	struct rig *rig = *state;
	print(rig, "$ ");
	type(rig, "ech");
	assert_string_equal(shown(rig), "");
	print(rig, "e");
	assert_string_equal(shown(rig), "ch");
	type(rig, "o ");
	print(rig, "cho");
	assert_string_equal(shown(rig), " ");
	print(rig, " ");
	assert_string_equal(shown(rig), "");
}

TEST(backspace_erases_what_was_typed_and_not_the_prompt)
{
	struct rig *rig = *state;
	start_echoing_line(rig);
	type(rig, "x\x7f\x7f\x7f");
	assert_string_equal(shown(rig), "__");
	print(rig, "x\b\033[K\b\033[K");
	assert_string_equal(shown(rig), "");
}

TEST(a_shell_that_redraws_its_line_with_a_suggestion_is_followed)
{
	struct rig *rig = *state;
	start_echoing_line(rig);
	type(rig, "ch");
	print(rig, "\r$ \033[32mec\033[2mho hello\033[m\r\033[4C");
	assert_string_equal(shown(rig), "h");
}

TEST(a_wrong_guess_goes_and_so_does_one_that_is_never_echoed)
{
	struct rig *rig = *state;
	start_echoing_line(rig);
	type(rig, "ab");
	print(rig, "A");
	assert_string_equal(shown(rig), "");

	rig->now_ms += PATIENCE_MS;
	type(rig, "cd");
	print(rig, "c");
	assert_string_equal(shown(rig), "d");
	rig->now_ms += PATIENCE_MS;
	assert_string_equal(shown(rig), "");
}

TEST(nothing_is_foreseen_past_enter_or_the_right_edge)
{
	struct rig *rig = *state;
	start_echoing_line(rig);
	type(rig, "x\ryz");
	assert_string_equal(shown(rig), "x");
	print(rig, "x\r\n$ ");
	rig->now_ms += PATIENCE_MS;
	print(rig, "\033[36G");
	type(rig, "abcdef");
	print(rig, "a");
	assert_string_equal(shown(rig), "bcd");
}

TEST(a_password_is_not_shown_however_its_prompt_behaves)
{
	static const struct {
		const char *prompt, *typed, *echoed;
	} cases[] = {
		{"\r\nCode? ", "hunter2", ""},
		{"\r\nCode? ", "**hunter2", "**"},
		{"\r\nPassword: ", "hunter2", "h"}, /* it turned the echo off late */
		{"\r\nCode?", " hunter2", " "},
		{"\rPW?", "hunter2", ""}, /* in the place of the line that echoed */
	};
	struct rig *rig = *state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		rig->echo = (struct echo){0};
		print(rig, "\r\n");
		start_echoing_line(rig);
		print(rig, cases[i].prompt);
		type(rig, cases[i].typed);
		assert_string_equal(shown(rig), "");
		print(rig, cases[i].echoed);
		assert_string_equal(shown(rig), "");
	}
}

/* The two lines share their first letters, so that a mix-up would pass for an echo. */
TEST(a_password_typed_ahead_is_not_shown_whenever_the_echo_comes)
{
	static const char keys[] = "sudo ss\rssXYZ\r";
	static const char output[] = "sudo ss\r\nCode? \r\n$ ";
	struct rig *rig = *state;
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		size_t typed = 0;
		size_t printed = 0;
		while (keys[typed] || output[printed]) {
			size_t possible = typed < 8 ? typed : keys[typed] ? 15 : strlen(output);
			size_t length = rng_below(&seed, possible - printed + 1);
			if (rng_below(&seed, 2) && keys[typed]) {
				echo_type(&rig->echo, moment(rig),
				          (struct span){&keys[typed++], 1});
			} else {
				terminal_write(rig->terminal,
				               (struct span){&output[printed], length});
				echo_observe(&rig->echo, moment(rig));
				printed += length;
			}
			rig->now_ms += rng_below(&seed, 4) ? 50 : 900;
			assert_null(strpbrk(shown(rig), "XYZ"));
		}
		rig->now_ms += rng_below(&seed, 2) * 1000;
	}
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(keys_show_from_the_line_s_first_echo_until_their_own),
		RIG_TEST(backspace_erases_what_was_typed_and_not_the_prompt),
		RIG_TEST(a_shell_that_redraws_its_line_with_a_suggestion_is_followed),
		RIG_TEST(a_wrong_guess_goes_and_so_does_one_that_is_never_echoed),
		RIG_TEST(nothing_is_foreseen_past_enter_or_the_right_edge),
		RIG_TEST(a_password_is_not_shown_however_its_prompt_behaves),
		RIG_TEST(a_password_typed_ahead_is_not_shown_whenever_the_echo_comes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
