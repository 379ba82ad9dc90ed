/* When a program's output is painted, and how much of the screen. */
#include <stdlib.h>

#include "rig.h"

TEST(half_drawn_frame_is_not_shown_while_other_panes_go_on)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] %");
	print(rig, job, "whole\x1b[?2026h\x1b[2J\x1b[Hhalf");
	wait_ms(rig, 20);
	print(rig, focused_job(rig), "neighbour");
	assert_shows(rig, "neighbour");
	assert_shows(rig, "whole");
	assert_hides(rig, "half");
	wait_ms(rig, 2000);
	assert_shows(rig, "half");
}

TEST(a_hidden_cursor_keeps_its_place)
{
	struct rig *rig = *state;
	print(rig, open_session(rig, "a"), "ab\x1b[?25l");
	struct terminal_cursor cursor = canvas_cursor(app_tty(rig->app)->canvas);
	assert_true(!cursor.visible && cursor.col == 22 && cursor.row == 1);
}

TEST(nothing_is_painted_while_idle_or_for_a_hidden_pane)
{
	struct rig *rig = *state;
	struct fake_job *hidden = open_session(rig, "a");
	press(rig, "C-] c");
	wait_ms(rig, 60000);
	int frames = app_tty(rig->app)->frames;
	wait_ms(rig, 60000);
	assert_int_equal(app_tty(rig->app)->frames, frames);
	for (int i = 0; i < 100; i++)
		print(rig, hidden, "unseen\r\n");
	/* One, for the mark on its tab. */
	assert_in_range(app_tty(rig->app)->frames, frames, frames + 1);
}

TEST(flood_is_painted_once_a_frame_and_an_echo_at_once)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	wait_ms(rig, 1000);
	int frames = app_tty(rig->app)->frames;
	for (int i = 0; i < 10; i++) {
		fake_print(job, "flood ");
		wait_ms(rig, 1);
	}
	assert_int_equal(app_tty(rig->app)->frames, frames + 1);
	send_event(rig, (struct input_event){INPUT_KEY, .key.code = 'e'});
	fake_print(job, "echo");
	loop_settle(rig->loop);
	assert_shows(rig, "echo");
}

/* Returns how many single rows were painted for it. The clock stands still. */
static int echo_key(struct rig *rig, struct fake_job *job, const char *echo)
{
	int before = app_tty(rig->app)->rows_presented;
	send_event(rig, (struct input_event){INPUT_KEY, .key.code = 'k'});
	loop_settle(rig->loop);
	fake_print(job, echo);
	loop_settle(rig->loop);
	return app_tty(rig->app)->rows_presented - before;
}

TEST(an_echo_paints_one_row_as_a_whole_frame_would_and_over_nothing)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "first\r\n$ long word");
	wait_ms(rig, 60000);
	assert_int_equal(echo_key(rig, job, "\b\b\b\b\x1b[K日"), 1);
	char *echoed = xstrdup(screen(rig));
	assert_contains(echoed, "$ long 日\n");
	int frames = app_tty(rig->app)->frames;
	wait_ms(rig, 5);
	assert_int_equal(app_tty(rig->app)->frames, frames + 1);
	assert_string_equal(screen(rig), echoed);
	free(echoed);

	assert_int_equal(echo_key(rig, job, "\r\nnext"), 0);
	assert_shows(rig, "next");
	assert_int_equal(echo_key(rig, job, "\x1b[?2026h, marked\x1b[?2026l"), 0);
	assert_shows(rig, "next, marked");
	notice_show(rig->app, TONE_DANGER, "a notice\nin a box");
	assert_int_equal(echo_key(rig, job, "x"), 0);
	assert_shows(rig, "in a box");
}

TEST(an_answer_behind_a_flood_waits_for_no_whole_frame)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	send_event(rig, (struct input_event){INPUT_KEY, .key = {'c', MOD_CTRL}});
	for (int i = 0; i < 5; i++) {
		fake_print(job, "y\r\n");
		loop_advance(rig->loop, 1);
	}
	fake_print(job, "prompt");
	loop_advance(rig->loop, 1);
	char *painted = canvas_dump(app_tty(rig->app)->canvas);
	assert_contains(painted, "prompt");
	free(painted);

	wait_ms(rig, 100);
	int frames = app_tty(rig->app)->frames;
	for (int i = 0; i < 10; i++) {
		fake_print(job, "flood ");
		loop_advance(rig->loop, 1);
	}
	assert_int_equal(app_tty(rig->app)->frames, frames + 1);
}

TEST(first_output_is_painted_at_once_and_later_output_is_paced)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	app_changed(rig->app);
	loop_settle(rig->loop);
	fake_print(job, "first");
	loop_settle(rig->loop);
	int frames = app_tty(rig->app)->frames;
	char *painted = canvas_dump(app_tty(rig->app)->canvas);
	assert_contains(painted, "first");
	free(painted);
	fake_print(job, "second");
	loop_settle(rig->loop);
	assert_int_equal(app_tty(rig->app)->frames, frames);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(half_drawn_frame_is_not_shown_while_other_panes_go_on),
		SCREEN_TEST(a_hidden_cursor_keeps_its_place),
		SCREEN_TEST(nothing_is_painted_while_idle_or_for_a_hidden_pane),
		SCREEN_TEST(flood_is_painted_once_a_frame_and_an_echo_at_once),
		SCREEN_TEST(an_echo_paints_one_row_as_a_whole_frame_would_and_over_nothing),
		SCREEN_TEST(an_answer_behind_a_flood_waits_for_no_whole_frame),
		SCREEN_TEST(first_output_is_painted_at_once_and_later_output_is_paced),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
