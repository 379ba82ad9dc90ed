#include <stdlib.h>

#include "base/files.h"
#include "base/paths.h"
#include "client/rewind/recording.h"
#include "rig.h"

static struct fake_job *session_with_a_past(struct rig *rig)
{
	struct fake_job *job = open_session(rig, "build");
	print(rig, job, "\033[?2004hfirst screen");
	wait_ms(rig, 60000);
	print(rig, job, "\033[H\033[2J\033[3Jsecond screen");
	wait_ms(rig, 60000);
	print(rig, job, "\033[H\033[2J\033[3Jthird screen");
	return job;
}

static void type_line(struct rig *rig, const char *text)
{
	press(rig, "C-u");
	type(rig, text);
	press(rig, "Enter");
}

TEST(rewind_steps_while_the_program_runs_on_and_types_nothing)
{
	struct rig *rig = *state;
	struct fake_job *job = session_with_a_past(rig);
	press(rig, "C-] r Left x");
	assert_shows(rig, "second screen");
	assert_shows(rig, "1m 00s ago");
	print(rig, job, " and more");
	assert_hides(rig, "and more");
	press(rig, "Left");
	assert_shows(rig, "first screen");
	press(rig, "Right q");
	assert_shows(rig, "third screen and more");
	assert_received(job, "");
}

TEST(a_full_screen_program_is_shown_whole)
{
	struct rig *rig = *state;
	struct fake_job *job = session_with_a_past(rig);
	print(rig, job, "\033[?1049h\033[Htop row\033[999Hbottom row");
	wait_ms(rig, 1000);
	print(rig, job, "\033[?1049l");
	press(rig, "C-] r Left");
	assert_shows(rig, "top row");
	assert_shows(rig, "bottom row");
	assert_shows(rig, "paused");
}

TEST(a_click_on_the_bar_seeks)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r");
	struct position label = locate(rig, "ago");
	click(rig, label.col + 6, (int)label.line);
	assert_shows(rig, "first screen");
}

TEST(rewind_jumps_by_prompt_and_by_time)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r [");
	assert_shows(rig, "first screen");
	press(rig, "t");
	type_line(rig, "soon");
	assert_shows(rig, "That is not a time");
	type_line(rig, "30s");
	assert_shows(rig, "second screen");
	press(rig, "PageUp");
	assert_shows(rig, "first screen");
}

TEST(playing_cuts_pauses_short_and_ends_live)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r Left Left Space");
	wait_ms(rig, 1000);
	assert_shows(rig, "first screen");
	wait_ms(rig, 1500);
	assert_shows(rig, "second screen");
	assert_shows(rig, "playing");
	wait_ms(rig, 5000);
	assert_shows(rig, "third screen");
	assert_hides(rig, "playing");
}

TEST(rewind_says_where_its_knowledge_begins_or_that_it_is_off)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r Home");
	assert_shows(rig, "Attached here");
	close_tui(rig);
	write_config(rig, "[terminal]\nrewind = 0\n");
	print(rig, open_session(rig, "other"), "text");
	press(rig, "C-] r");
	assert_shows(rig, "Rewind is off");
}

TEST(search_goes_to_the_moment_of_a_match_in_any_pane)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] c");
	print(rig, focused_job(rig), "another tab");
	press(rig, "C-] S");
	type_line(rig, "/sec.nd/");
	wait_ms(rig, 200);
	assert_shows(rig, "web/build  second screen");
	press(rig, "Enter");
	assert_shows(rig, "second screen");
	assert_shows(rig, "paused");
	press(rig, "/");
	type_line(rig, "absent");
	wait_ms(rig, 200);
	assert_shows(rig, "No match");
}

TEST(search_covers_the_tiles_of_the_wall)
{
	struct rig *rig = *state;
	fake_add_job(rig->local, "one", JOB_SESSION, "run");
	struct fake_job *job = fake_add_job(rig->local, "two", JOB_SESSION, "run");
	open_tui(rig, (struct tui_options){.watch = true});
	print(rig, job, "rm -rf build");
	wait_ms(rig, 1000);
	print(rig, job, "\033[H\033[2J\033[3Jall is well");
	press(rig, "C-] S");
	type_line(rig, "rm -rf");
	wait_ms(rig, 200);
	assert_shows(rig, "two/run  rm -rf build");
	press(rig, "Enter");
	assert_shows(rig, "rm -rf build");
	assert_shows(rig, "paused");
	press(rig, "q");
	assert_shows(rig, "all is well");
}

TEST(text_can_be_copied_from_the_past)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r Left v V y");
	assert_contains(buffer_text(&app_tty(rig->app)->clipboard), "second screen");
	assert_shows(rig, "paused");
}

/* Answers the prompt for a file. The caller frees the path. */
static char *name_file(struct rig *rig)
{
	char *path = path_join(rig->folder, "test.cast");
	type_line(rig, path);
	return path;
}

static void assert_file(const char *path, const char *part, bool wanted)
{
	struct buffer file = {0};
	assert_true(file_read(path, 1 << 20, &file, &(struct error){0}));
	check_text(buffer_text(&file), part, wanted, __FILE__, __LINE__);
	buffer_finish(&file);
}

TEST(a_recording_has_markers_and_resizes_and_no_keystrokes)
{
	struct rig *rig = *state;
	struct fake_job *job = session_with_a_past(rig);
	press(rig, "C-] C-r");
	char *path = name_file(rig);
	type(rig, "hunter2");
	press(rig, "C-] M");
	type_line(rig, "step two");
	resize(rig, 100, 30);
	wait_ms(rig, 1000);
	print(rig, job, "recorded");
	assert_shows(rig, "recording");
	press(rig, "C-] C-r");
	print(rig, job, "too late");
	assert_file(path, "third screen", true);
	assert_file(path, "\"m\", \"step two\"", true);
	assert_file(path, "\"r\"", true);
	assert_file(path, "recorded", true);
	assert_file(path, "\"i\"", false);
	assert_file(path, "too late", false);

	press(rig, "C-] C-r");
	free(name_file(rig));
	assert_shows(rig, "exists");
	free(path);
}

TEST(keystrokes_are_recorded_when_asked_for)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] :");
	type_line(rig, "Record with keystrokes");
	char *path = name_file(rig);
	type(rig, "x");
	assert_file(path, "\"i\", \"x\"", true);
	free(path);
}

TEST(the_past_can_be_saved_and_played)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] r s");
	char *path = name_file(rig);
	wait_ms(rig, 100);
	assert_shows(rig, "Saved");
	close_tui(rig);

	struct recording recording;
	assert_true(recording_load(&recording, path, &rig->error));
	struct playback playback = {&recording, "test", .speed = 10};
	open_tui(rig, (struct tui_options){.play = &playback, .bare = true, .read_only = true});
	wait_ms(rig, 5000);
	assert_shows(rig, "first screen");
	wait_ms(rig, 2000);
	assert_shows(rig, "second screen");
	wait_ms(rig, 6000);
	assert_shows(rig, "The end");
	press(rig, "t");
	type_line(rig, "0:30");
	assert_shows(rig, "first screen");
	press(rig, "q");
	assert_true(app_is_leaving(rig->app));
	close_tui(rig);
	recording_finish(&recording);
	free(path);
}

TEST(a_dialog_goes_with_the_pane_that_it_is_about)
{
	struct rig *rig = *state;
	session_with_a_past(rig);
	press(rig, "C-] c");
	print(rig, focused_job(rig), "text");
	press(rig, "C-] r t");
	assert_shows(rig, "Go to");
	view_close(workspace_focused(app_workspace(rig->app)));
	wait_ms(rig, 100);
	assert_hides(rig, "Go to");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(rewind_steps_while_the_program_runs_on_and_types_nothing),
		SCREEN_TEST(a_full_screen_program_is_shown_whole),
		SCREEN_TEST(a_click_on_the_bar_seeks),
		SCREEN_TEST(rewind_jumps_by_prompt_and_by_time),
		SCREEN_TEST(playing_cuts_pauses_short_and_ends_live),
		SCREEN_TEST(rewind_says_where_its_knowledge_begins_or_that_it_is_off),
		SCREEN_TEST(search_goes_to_the_moment_of_a_match_in_any_pane),
		SCREEN_TEST(search_covers_the_tiles_of_the_wall),
		SCREEN_TEST(text_can_be_copied_from_the_past),
		SCREEN_TEST(a_recording_has_markers_and_resizes_and_no_keystrokes),
		SCREEN_TEST(keystrokes_are_recorded_when_asked_for),
		SCREEN_TEST(the_past_can_be_saved_and_played),
		SCREEN_TEST(a_dialog_goes_with_the_pane_that_it_is_about),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
