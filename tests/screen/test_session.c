/* What a pane passes on from its program, and what it says of its link and of its end. */
#include "rig.h"

TEST(clipboard_write_is_announced_and_can_be_turned_off)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b]52;c;aGk=\a");
	assert_shows(rig, "web/a wrote to the clipboard");
	write_config(rig, "[terminal]\nclipboard = off\n");
	press(rig, "C-] R");
	print(rig, job, "\x1b]52;c;bm8=\a");
	assert_string_equal(buffer_text(&app_tty(rig->app)->clipboard), "hi");
}

TEST(a_pane_without_the_focus_writes_the_clipboard_only_when_allowed)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] c");
	print(rig, job, "\x1b]52;c;aGk=\a");
	assert_shows(rig, "web/a wants to write");
	assert_int_equal(app_tty(rig->app)->clipboard.length, 0);
	press(rig, "C-] Н"); /* the Y key of a Russian keyboard */
	assert_string_equal(buffer_text(&app_tty(rig->app)->clipboard), "hi");
}

TEST(title_cursor_shape_and_colours_pass_through)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	struct tty *tty = app_tty(rig->app);
	tty->palette.known = true;
	tty->palette.colors.background = 0xfdf6e3;
	tty->callbacks->palette_changed(tty->context);
	print(rig, job, "\x1b]2;notes.txt\a\x1b[6 qab");
	assert_int_equal(job->colors->background, 0xfdf6e3);
	assert_shows(rig, "web/a  notes.txt");
	assert_string_equal(tty->title, "web/a: notes.txt");
	struct terminal_cursor cursor = canvas_cursor(tty->canvas);
	assert_true(cursor.visible && cursor.shape == CURSOR_BAR && cursor.col == 22 &&
	            cursor.row == 1);
}

TEST(dropped_link_is_shown_and_late_keys_are_refused_visibly)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	error_set(&rig->local->failure, ERROR_NETWORK, "no route to host");
	fake_cut(rig->local);
	wait_ms(rig, 100);
	assert_shows(rig, "Reconnecting");
	type(rig, "early");
	wait_ms(rig, 3000);
	type(rig, "late");
	assert_shows(rig, "web/a: ");
	rig->local->failure.kind = ERROR_NONE;
	press(rig, "C-] Enter");
	assert_hides(rig, "Reconnecting");
	assert_received(job, "early");
}

TEST(lost_sandbox_keeps_its_scrollback_and_no_key_starts_a_shell)
{
	struct rig *rig = *state;
	print(rig, open_session(rig, "a"), "precious\r\n");
	fake_stop_sandbox(rig->local, "web");
	wait_ms(rig, 1000);
	type(rig, "make\r");
	assert_shows(rig, "precious");
	assert_shows(rig, " lost ");
	assert_shows(rig, "Not sent");
	assert_int_equal(rig->local->starts, 0);
	press(rig, "C-] Enter");
	assert_false(focused_job(rig)->job.exited);
}

TEST(refused_key_has_its_own_message)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	error_set(&rig->local->failure, ERROR_DENIED, "the key was refused");
	error_advise(&rig->local->failure, "set a new one");
	fake_cut(rig->local);
	wait_ms(rig, 1000);
	assert_shows(rig, "the key was refused");
	assert_shows(rig, "set a new one");
	assert_hides(rig, "Reconnecting");
}

TEST(leaving_a_shell_closes_its_pane_and_the_last_one_the_tui)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-d");
	fake_exit(focused_job(rig), 130);
	wait_ms(rig, 100);
	assert_ptr_equal(focused_job(rig), first);
	press(rig, "C-d");
	fake_exit(first, 0);
	wait_ms(rig, 100);
	assert_true(app_is_leaving(rig->app) && close_tui(rig));
	assert_string_equal(buffer_text(&rig->summary), "web/a has ended.\n");
}

TEST(command_that_ends_leaves_its_last_line_and_status_in_sight)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[22;1Hmake: *** Error 2");
	fake_exit(job, 2);
	wait_ms(rig, 100);
	assert_shows(rig, "make: *** Error 2");
	assert_shows(rig, "has ended: exit 2");
}

TEST(read_only_sends_nothing_and_pans_over_a_larger_screen)
{
	struct rig *rig = *state;
	struct fake_job *job = fake_add_job(rig->local, "web", JOB_SESSION, "a");
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref, .read_only = true});
	fake_resize(job, 100, 40);
	print(rig, job, "\x1b[?1000;1004h\x1b[6n\x1b[40;90HCORNER\x1b[H");
	type(rig, "x");
	assert_shows(rig, "Read-only");
	paste(rig, span_of("pasted"));
	click(rig, 40, 5);
	resize(rig, 81, 25);
	press(rig, "C-] % C-] k C-] c");
	assert_hides(rig, "CORNER");
	press(rig, "Down Down Down Down Down Right Right Right Right Right");
	assert_shows(rig, "CORNER");
	assert_received(job, "");
	assert_int_equal(job->resizes, 0);
	assert_int_equal(list_count(&rig->local->jobs), 1);
}

TEST(bare_pane_still_says_that_it_is_not_isolated)
{
	struct rig *rig = *state;
	struct fake_job *job = fake_add_job(rig->local, "web", JOB_SESSION, "a");
	job->sandbox->sandbox.settings.no_isolation = true;
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref, .bare = true});
	assert_shows(rig, "not isolated");
	wait_ms(rig, 6000);
	assert_hides(rig, "not isolated");
	assert_contains(app_tty(rig->app)->title, "not isolated");
}

TEST(bare_pane_is_the_whole_screen)
{
	struct rig *rig = *state;
	struct fake_job *job = fake_add_job(rig->local, "web", JOB_SESSION, "a");
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref, .bare = true});
	resize(rig, 90, 3);
	print(rig, job, "only this");
	wait_ms(rig, 1000);
	assert_size(job, 90, 3);
	assert_string_equal(screen(rig), "only this\n\n\n");
	press(rig, "C-] %");
	assert_shows(rig, "not with --no-sidebar");
	press(rig, "C-] d");
	assert_true(close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "dunemux attach web@local/a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(clipboard_write_is_announced_and_can_be_turned_off),
		SCREEN_TEST(a_pane_without_the_focus_writes_the_clipboard_only_when_allowed),
		SCREEN_TEST(title_cursor_shape_and_colours_pass_through),
		SCREEN_TEST(dropped_link_is_shown_and_late_keys_are_refused_visibly),
		SCREEN_TEST(lost_sandbox_keeps_its_scrollback_and_no_key_starts_a_shell),
		SCREEN_TEST(refused_key_has_its_own_message),
		SCREEN_TEST(leaving_a_shell_closes_its_pane_and_the_last_one_the_tui),
		SCREEN_TEST(command_that_ends_leaves_its_last_line_and_status_in_sight),
		SCREEN_TEST(read_only_sends_nothing_and_pans_over_a_larger_screen),
		SCREEN_TEST(bare_pane_still_says_that_it_is_not_isolated),
		SCREEN_TEST(bare_pane_is_the_whole_screen),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
