/* Menus of programs that are not among the recorded ones, and text that only looks like one. */
#include <stdlib.h>

#include "helpers.h"
#include "term/dialog.h"
#include "term/prompt_signs.h"

#define HIDE "\033[?25l"
#define RULE "────────────────\r\n"

static void check(const char *output, const char *expected)
{
	struct terminal *terminal = terminal_showing(70, 20, output);
	char question[JOB_ALERT_SIZE];
	assert_int_equal(dialog_find(terminal, question), expected[0] != '\0');
	assert_string_equal(question, expected);
	terminal_destroy(terminal);
}

TEST(menus_are_known_by_their_shape_in_any_language)
{
	check(HIDE "╭────╮\r\n│ Allow execution of 'rm'?  │\r\n│ ● 1. Once │\r\n│   2. Never │\r\n"
	           "╰────╯\r\n⠏ Waiting",
	      "Allow execution of 'rm'?");
	check(HIDE "? Pick a template\r\n❯ react\r\n  vue\r\n  svelte", "Pick a template");
	check("Welche Datei soll gelöscht werden?\r\n  a) alle\r\n> b) keine\r\n",
	      "Welche Datei soll gelöscht werden?");
	check(HIDE "◆ Select a framework:\r\n│  ● Vanilla\r\n│  ○ Vue\r\n└", "Select a framework:");
	check("Deploy to\r\n1) staging\r\n2) production\r\n#? ", "Deploy to");
	check(HIDE "┌────┐\r\n│ Erase the disk? │\r\n│  <Yes>     <No>  │\r\n└────┘",
	      "Erase the disk?");
	check(HIDE "Select model\r\n\r\n  small\r\n❯ large\r\n\r\n↑↓ move, Enter selects",
	      "Select model");
}

TEST(lists_that_were_only_printed_are_no_menus)
{
	check("Which is better?\r\n1. this\r\n2. that\r\n", "");
	check("Which is better?\r\n1. this\r\n2. that\r\n$ ", "");
	check("Which is better?\r\n1. this\r\n2. that\r\n\r\n› Ask anything", "");
	check(HIDE "Which is better?\r\n1. this\r\n2. that\r\n" RULE "❯ \r\n" RULE "? for help",
	      "");
	check(HIDE "Is it so?\r\n" RULE "❯ a message\r\n  of two lines\r\n" RULE "? for help", "");
	check(HIDE "Steps\r\n1. build\r\n2. test\r\n⠋ building", "");
	check("Why?\r\n> quoted\r\n  text\r\n$ ", "");
}

TEST(any_screen_gives_a_printable_question_or_none)
{
	static const char *const pieces[] = {
		"\r\n",     "\r\n", "\r\n",   "❯ ", "> ",   "1. ", "2) ",
		"[",        "]",    "(",      "?",  ":",    "  ",  "Yes  No",
		"$ ",       "● ",   "○ ",     "│",  "╌╌╌╌", RULE,  "enter to select",
		"proceed?", HIDE,   "\033[A", "字", "\xe2",
	};
	unsigned seed = 17, found = 0;
	for (int round = 0; round < 3000; round++) {
		struct terminal *terminal =
			terminal_showing(1 + rand_r(&seed) % 40, 1 + rand_r(&seed) % 12, "");
		for (int count = rand_r(&seed) % 40; count > 0; count--)
			feed(terminal, pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
		char question[JOB_ALERT_SIZE];
		struct strv lines = {0};
		found += dialog_find(terminal, question);
		assert_true(utf8_valid(span_of(question)));
		size_t conversation = prompt_question_lines(terminal, &lines);
		assert_in_range(lines.count, conversation, MOST_ASKING_LINES);
		strv_finish(&lines);
		terminal_destroy(terminal);
	}
	assert_true(found > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(menus_are_known_by_their_shape_in_any_language),
		cmocka_unit_test(lists_that_were_only_printed_are_no_menus),
		cmocka_unit_test(any_screen_gives_a_printable_question_or_none),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
