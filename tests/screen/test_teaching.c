/* Presenter mode, showing keys, broadcasting, and knowing that a session is shared. */
#include <stdlib.h>

#include "client/share/viewer_counts.h"
#include "rig.h"

/* Types one key at a time, with the program printing `echo`, or else the key, for each. */
static void type_echoed(struct rig *rig, struct fake_job *job, const char *text, const char *echo)
{
	for (; *text; text++) {
		char key[] = {*text, '\0'};
		type(rig, key);
		print(rig, job, echo ? echo : key);
	}
}

static const char *status_line(struct rig *rig)
{
	return strstr(screen(rig), " 1:");
}

static struct fake_job *open_showing_keys(struct rig *rig)
{
	struct fake_job *job = open_session(rig, "demo");
	press(rig, "C-] D C-] K");
	wait_ms(rig, 10000);
	return job;
}

TEST(presenter_mode_hides_side_panes_endpoints_and_notifications)
{
	struct rig *rig = *state;
	struct fake_job *job = fake_add_job(rig->prod, "api", JOB_SESSION, "demo");
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref});
	press(rig, "C-] D");
	wait_ms(rig, 10000);
	print(rig, job, "\x1b]9;mail from the bank\a\x1b]52;c;aGk=\a");
	assert_shows(rig, "api/demo");
	assert_hides(rig, "prod");
	assert_hides(rig, "SANDBOXES");
	assert_hides(rig, "clipboard");
	assert_int_equal(app_tty(rig->app)->notifications, 0);
	press(rig, "C-] u");
	assert_shows(rig, "Upload to api ");
	press(rig, "Escape C-] : a p i /");
	assert_hides(rig, "prod");
	press(rig, "Escape");
	press(rig, "C-] D");
	assert_shows(rig, "api@prod/demo");
}

TEST(keys_are_shown_once_echoed_and_then_fade)
{
	struct rig *rig = *state;
	struct fake_job *job = open_showing_keys(rig);
	type(rig, "ls -l");
	assert_null(strstr(status_line(rig), "ls"));
	print(rig, job, "ls -l");
	press(rig, "C-r C-] z");
	assert_contains(status_line(rig), " ls -l ^R ^] z ");
	wait_ms(rig, 10000);
	assert_null(strstr(status_line(rig), "ls"));
}

TEST(motions_of_a_full_screen_program_are_shown)
{
	struct rig *rig = *state;
	struct fake_job *job = open_showing_keys(rig);
	print(rig, job, "\x1b[?1049hone two\r\nthree\x1b[H");
	type_echoed(rig, job, "w", "\x1b[4C");
	type_echoed(rig, job, "j", "\x1b[B");
	assert_contains(status_line(rig), " wj ");
}

TEST(nothing_typed_at_a_password_prompt_is_shown)
{
	static const struct {
		const char *prompt, *echo;
	} prompts[] = {
		{"Mot de passe : ", ""},    {"Kennwort: ", "*"},
		{"API token: ", NULL},      {"\x1b[?1049h\x1b[9;9HPhrase ______\x1b[6D", "*"},
		{"\x1b[12;1HUnlock: ", ""},
	};
	struct rig *rig = *state;
	struct fake_job *job = open_showing_keys(rig);
	char *quiet = xstrdup(status_line(rig));
	for (size_t i = 0; i < COUNT_OF(prompts); i++) {
		print(rig, job, prompts[i].prompt);
		for (const char *key = "Z Q\x7f"; *key; key++) {
			type_echoed(rig, job, (char[]){*key, '\0'}, prompts[i].echo);
			assert_string_equal(status_line(rig), quiet);
		}
		type_echoed(rig, job, "\r", "\r\n");
		assert_string_equal(status_line(rig), quiet);
		wait_ms(rig, 2000);
		print(rig, job, "\r\n");
		assert_string_equal(status_line(rig), quiet);
	}
	free(quiet);
}

TEST(broadcast_types_into_each_pane_once_in_its_own_encoding)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	print(rig, first, "\x1b[?1h");
	press(rig, "C-] % C-] B t");
	struct fake_job *second = focused_job(rig);
	assert_shows(rig, "web/a, web/1");
	press(rig, "y x Up");
	assert_shows(rig, "BROADCASTING to 2 sessions");
	assert_size(first, 30, 22);
	press(rig, "C-] c q");
	assert_shows(rig, "not from here");
	press(rig, "C-] B C-] p z");
	assert_hides(rig, "BROADCASTING");
	assert_received(first, "x\x1bOA");
	assert_received(second, "x\x1b[Az");
}

TEST(broadcast_to_a_pattern_lists_those_that_missed_input)
{
	struct rig *rig = *state;
	struct fake_job *stays = fake_add_job(rig->local, "class-1", JOB_SESSION, "lesson");
	struct fake_job *apart = fake_add_job(rig->local, "class-1", JOB_SESSION, "private");
	fake_add_job(rig->local, "class-2", JOB_SESSION, "lesson");
	open_tui(rig, (struct tui_options){.watch = true});
	press(rig, "C-] B p");
	type(rig, "class-*/lesson\r");
	press(rig, "y q");
	fake_stop_sandbox(rig->local, "class-2");
	wait_ms(rig, 1000);
	paste(rig, span_of("make"));
	assert_shows(rig, "1 MISSED INPUT: class-2/lesson");
	press(rig, "C-] B");
	assert_shows(rig, "missed input: class-2/lesson");
	assert_received(stays, "qmake");
	assert_received(apart, "");
}

TEST(status_line_counts_the_viewers_of_any_relay)
{
	struct rig *rig = *state;
	struct job_ref job = ref_of(open_session(rig, "demo"));
	assert_hides(rig, "shared");
	struct scope *relay = scope_create(loop_scope(rig->loop));
	viewer_count_set(viewer_count_create(relay, &job), 30);
	wait_ms(rig, 100);
	assert_shows(rig, "shared with 30");
	scope_destroy(relay);
	wait_ms(rig, 100);
	assert_hides(rig, "shared");
}

TEST(broadcast_carries_a_pasted_path_and_its_bells_are_no_calls)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-] B t y");
	wait_ms(rig, 10000);
	paste(rig, span_of(rig->folder));
	assert_received(first, rig->folder);
	assert_received(focused_job(rig), rig->folder);
	print(rig, first, "\a");
	wait_ms(rig, 1000);
	assert_hides(rig, "◆");
}

TEST(broadcast_from_the_wall_uses_the_encoding_of_each_tile)
{
	struct rig *rig = *state;
	struct fake_job *plain = fake_add_job(rig->local, "class-1", JOB_SESSION, "lesson");
	struct fake_job *editing = fake_add_job(rig->local, "class-2", JOB_SESSION, "lesson");
	fake_print(editing, "\x1b[?1h");
	open_tui(rig, (struct tui_options){.watch = true});
	press(rig, "C-] B t y Up");
	assert_received(plain, "\x1b[A");
	assert_received(editing, "\x1bOA");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(presenter_mode_hides_side_panes_endpoints_and_notifications),
		SCREEN_TEST(keys_are_shown_once_echoed_and_then_fade),
		SCREEN_TEST(motions_of_a_full_screen_program_are_shown),
		SCREEN_TEST(nothing_typed_at_a_password_prompt_is_shown),
		SCREEN_TEST(broadcast_types_into_each_pane_once_in_its_own_encoding),
		SCREEN_TEST(broadcast_to_a_pattern_lists_those_that_missed_input),
		SCREEN_TEST(status_line_counts_the_viewers_of_any_relay),
		SCREEN_TEST(broadcast_carries_a_pasted_path_and_its_bells_are_no_calls),
		SCREEN_TEST(broadcast_from_the_wall_uses_the_encoding_of_each_tile),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
