/* Commands with operands, flags and targets, and the result that each one ends in. */
#include <stdlib.h>

#include "rig.h"
#include "tui/core/run.h"

struct ending {
	int count;
	struct error error;
};

static struct ending ending;

static void on_done(void *context, const struct error *error)
{
	ending.count++;
	ending.error = error ? *error : (struct error){0};
}

static void run(struct rig *rig, const char *line)
{
	ending = (struct ending){0};
	run_line(rig->app, app_scope(rig->app), line, on_done, NULL);
	assert_int_equal(ending.count, 0);
	wait_ms(rig, 100);
}

static void assert_ended(enum error_kind kind, const char *cause)
{
	assert_int_equal(ending.count, 1);
	assert_int_equal(ending.error.kind, kind);
	assert_contains(ending.error.cause, cause);
}

TEST(a_given_operand_is_not_asked_for)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	run(rig, "rename-session tests");
	assert_ended(ERROR_NONE, "");
	assert_string_equal(job->job.name, "tests");
	run(rig, "rename-tab 'two words'");
	assert_shows(rig, "1:two words");
	assert_null(modal_top(rig->app));
}

TEST(only_the_missing_operands_are_asked_for_and_the_result_waits)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	run(rig, "new-sandbox fresh");
	assert_hides(rig, "New sandbox on");
	assert_shows(rig, "Its network");
	assert_int_equal(ending.count, 0);
	press(rig, "n");
	assert_ended(ERROR_NONE, "");
	assert_non_null(fake_find_sandbox(rig->local, "fresh"));
}

TEST(a_bad_answer_is_asked_for_again_and_a_bad_operand_fails)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	run(rig, "select-tab");
	type(rig, "7\r");
	assert_shows(rig, "There is no tab 7");
	assert_int_equal(ending.count, 0);
	press(rig, "BSpace 1 Enter");
	assert_ended(ERROR_NONE, "");
	run(rig, "tab-7");
	assert_ended(ERROR_USAGE, "There is no tab 7");
	run(rig, "new-sandbox fresh wifi");
	assert_ended(ERROR_USAGE, "is none of: none, internet, host");
	assert_null(modal_top(rig->app));
}

TEST(a_target_replaces_the_focus_and_yes_skips_the_question)
{
	struct rig *rig = *state;
	struct fake_job *other = fake_add_job(rig->local, "api", JOB_SESSION, "b");
	struct fake_job *focused = open_session(rig, "a");
	run(rig, "rename-session -t api/b c");
	assert_string_equal(other->job.name, "c");
	assert_string_equal(focused->job.name, "a");
	run(rig, "send-text -t api/c x");
	assert_ended(ERROR_USAGE, "No pane shows api/c");
	run(rig, "end-session --target api/c");
	assert_shows(rig, "End api/");
	press(rig, "Escape");
	assert_ended(ERROR_CANCELLED, "");
	assert_int_equal(list_count(&rig->local->jobs), 2);
	run(rig, "end-session --target api/c --yes");
	assert_ended(ERROR_NONE, "");
	assert_ptr_equal(focused_job(rig), focused);
	run(rig, "signal -t api/c TERM");
	assert_int_equal(ending.error.kind, ERROR_NOT_FOUND);
	run(rig, "split-below -t api");
	assert_string_equal(focused_job(rig)->sandbox->sandbox.name, "api");
}

TEST(mistakes_in_a_line_are_named)
{
	static const char *const cases[][2] = {
		{"", "a line starts with"},
		{"splt-below", "unknown command"},
		{"zoom now", "unexpected argument"},
		{"zoom --targt web", "unknown flag"},
		{"next-tab -t web", "takes no target"},
		{"rename-tab 'open", "quote"},
		{"resize-left-5", "only one pane"},
	};
	struct rig *rig = *state;
	open_session(rig, "a");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		run(rig, cases[i][0]);
		assert_ended(ERROR_USAGE, cases[i][1]);
	}
	run(rig, "splt-below");
	assert_contains(ending.error.next_step, "split-below");
}

TEST(a_run_is_cancelled_when_its_terminal_closes)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	run(rig, "marker");
	assert_shows(rig, "Set a marker");
	view_close(workspace_focused(app_workspace(rig->app)));
	wait_ms(rig, 100);
	assert_hides(rig, "Set a marker");
	assert_ended(ERROR_CANCELLED, "");
}

/* Those that could touch this machine's files or stop the test's process are left out. */
static bool is_harmless(const struct command *command)
{
	static const char *const others[] = {
		"record",      "record-keys",  "save-rewind", "upload",  "download",
		"files",       "share",        "ports",       "suspend", "detach",
		"save-layout", "copy-through", "pipe-pane"};
	for (size_t i = 0; i < COUNT_OF(others); i++) {
		if (text_equals(command->name, others[i]))
			return false;
	}
	return true;
}

TEST(any_line_ends_in_exactly_one_result)
{
	static const char *const words[] = {"",   "",       "",         "1",        "x",
	                                    "-y", "-t web", "-t web/a", "-t no/no", "'",
	                                    "--", "TERM",   "none",     "shown"};
	struct rig *rig = *state;
	open_session(rig, "a");
	uint64_t seed = 1;
	for (int round = 0; round < 4; round++) {
		/* Reloading the config moves the list. */
		const struct command *command;
		for (size_t i = 0; (command = keymap_commands(app_keymap(rig->app))[i]); i++) {
			if (!is_harmless(command))
				continue;
			const char *first = words[rng_below(&seed, COUNT_OF(words))];
			char *line = xasprintf("%s %s %s", command->name, first,
			                       words[rng_below(&seed, COUNT_OF(words))]);
			run(rig, line);
			while (modal_top(rig->app))
				press(rig, "Escape");
			if (ending.count != 1)
				fail_msg("\"%s\" had %d results", line, ending.count);
			free(line);
		}
	}
}

TEST(no_progress_shows_while_a_start_waits_for_colours)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	wait_ms(rig, 60000);
	app_tty(rig->app)->palette.awaited = true;
	run(rig, "new-tab -- vim");
	assert_shows(rig, " starting ");
	assert_hides(rig, "cancel");
	wait_ms(rig, 1000);
	assert_ended(ERROR_NONE, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(a_given_operand_is_not_asked_for),
		SCREEN_TEST(only_the_missing_operands_are_asked_for_and_the_result_waits),
		SCREEN_TEST(a_bad_answer_is_asked_for_again_and_a_bad_operand_fails),
		SCREEN_TEST(a_target_replaces_the_focus_and_yes_skips_the_question),
		SCREEN_TEST(mistakes_in_a_line_are_named),
		SCREEN_TEST(a_run_is_cancelled_when_its_terminal_closes),
		SCREEN_TEST(any_line_ends_in_exactly_one_result),
		SCREEN_TEST(no_progress_shows_while_a_start_waits_for_colours),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
