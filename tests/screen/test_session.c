/* What passes between a pane and its program, and what the pane says when the link fails. */
#include <stdlib.h>

#include "rig.h"

TEST(prefix_twice_sends_it_and_no_other_key_is_taken)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-b C-a Escape C-] C-] F12 F12 d");
	assert_received(job, "\x02\x01\x1b\x1d\x1b[24~d");
}

TEST(quick_escape_before_a_key_is_not_turned_into_alt)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[>4;2m");
	send_event(rig, (struct input_event){INPUT_KEY, span_of("\x1b:"), {':', MOD_ALT}});
	send_event(rig, (struct input_event){INPUT_KEY, span_of("\x1b[120;3u"), {'x', MOD_ALT}});
	send_event(rig,
	           (struct input_event){INPUT_KEY, span_of("\x1b\x1d"), {']', MOD_ALT | MOD_CTRL}});
	press(rig, "s");
	send_event(rig, (struct input_event){
				INPUT_KEY, span_of("\x1b\x1b[24~"), {KEYCODE_F12, MOD_ALT}});
	press(rig, "d");
	assert_false(app_screen(rig->app)->panel_focused);
	assert_received(job, "\x1b:\x1b[27;3;120~\x1b");
	assert_true(app_is_leaving(rig->app));
}

TEST(prefix_shows_what_comes_next)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "F12");
	assert_shows(rig, "d detach");
	assert_shows(rig, "u upload");
	press(rig, "^");
	assert_shows(rig, "^ is not bound");
	assert_received(job, "");
}

TEST(releases_and_modifiers_of_a_command_do_not_reach_the_program)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[>11u");
	assert_int_equal(app_tty(rig->app)->reports.kitty_flags, 11);
	const struct key keys[] = {
		{']', MOD_CTRL},
		{']', MOD_CTRL, KEY_RELEASED},
		{57441, MOD_SHIFT},
		{'r', MOD_SHIFT},
		{'r', MOD_SHIFT, KEY_RELEASED},
		{57441, 0, KEY_RELEASED},
		{'a'},
		{'a', 0, KEY_RELEASED},
	};
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		send_event(rig, (struct input_event){INPUT_KEY, .key = keys[i]});
	wait_ms(rig, 20);
	assert_shows(rig, "Reloaded");
	assert_received(job, "\x1b[97u\x1b[97;1:3u");
}

TEST(large_paste_arrives_whole_between_one_pair_of_markers)
{
	enum {
		SIZE = 10 << 20
	};
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[?2004h");
	char *text = xmalloc(SIZE);
	memset(text, 'x', SIZE);
	text[100] = '\x1d';
	text[101] = 'd';
	press(rig, "C-]");
	paste(rig, (struct span){text, SIZE});
	wait_ms(rig, 1000);
	assert_false(app_is_leaving(rig->app));
	assert_int_equal(job->input.length, SIZE + 12);
	assert_memory_equal(job->input.data, "\x1b[200~", 6);
	assert_true(memcmp(job->input.data + 6, text, SIZE) == 0);
	free(text);
}

TEST(other_panes_take_keys_while_a_paste_waits)
{
	enum {
		SIZE = 4 << 20
	};
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] %");
	char *text = xmalloc(SIZE);
	memset(text, 'x', SIZE);
	rig->local->withholds_acks = true;
	paste(rig, (struct span){text, SIZE});
	assert_in_range(focused_job(rig)->input.length, 1, SIZE - 1);
	press(rig, "C-] o k");
	assert_received(first, "k");
	free(text);
}

TEST(program_hears_of_the_focus_only_if_it_asked)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[?1004h");
	press(rig, "C-] %");
	struct fake_job *other = focused_job(rig);
	press(rig, "C-] o");
	send_event(rig, (struct input_event){INPUT_FOCUS, .focused = false});
	wait_ms(rig, 20);
	assert_received(job, "\x1b[I\x1b[O\x1b[I\x1b[O");
	assert_received(other, "");
}

TEST(mouse_goes_to_a_program_that_asks_in_its_own_coordinates)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b[?1002;1006h");
	press(rig, "C-] %");
	drag(rig, 22, 3, 70, 4);
	assert_ptr_equal(focused_job(rig), job);
	assert_received(job, "\x1b[<0;3;3M\x1b[<32;30;4M\x1b[<0;30;4m");
}

TEST(mouse_scrolls_and_selects_for_a_program_that_does_not_ask)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "oldest line\r\n");
	for (int i = 0; i < 22; i++)
		fake_print(job, "filler\r\n");
	wait_ms(rig, 20);
	assert_hides(rig, "oldest");
	mouse(rig, MOUSE_PRESSED, MOUSE_WHEEL_UP, 40, 10);
	struct position at = locate(rig, "oldest");
	drag(rig, at.col, (int)at.line, at.col + 5, (int)at.line);
	assert_string_equal(buffer_text(&app_tty(rig->app)->clipboard), "oldest");
	press(rig, "C-] ] x");
	assert_received(job, "oldestx");
	assert_hides(rig, "oldest");
}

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

TEST(a_hidden_cursor_keeps_its_place)
{
	struct rig *rig = *state;
	print(rig, open_session(rig, "a"), "ab\x1b[?25l");
	struct terminal_cursor cursor = canvas_cursor(app_tty(rig->app)->canvas);
	assert_true(!cursor.visible && cursor.col == 22 && cursor.row == 1);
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

TEST(pasted_path_is_offered_for_upload_only_where_it_is_out_of_sight)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	paste(rig, span_of(rig->folder));
	assert_shows(rig, "Upload?");
	press(rig, "Escape");
	job->sandbox->sandbox.settings.no_isolation = true;
	wait_ms(rig, 60000);
	paste(rig, span_of(rig->folder));
	assert_received(job, rig->folder);
}

TEST(input_behind_a_pasted_path_waits_for_the_look_at_the_disk)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	const struct input_event events[] = {
		{INPUT_PASTE_BEGIN},
		{INPUT_PASTE_TEXT, span_of("/no/such/file")},
		{INPUT_PASTE_END},
		{INPUT_KEY, span_of("x"), {'x'}},
	};
	for (size_t i = 0; i < 2 * COUNT_OF(events); i++)
		app_input(rig->app, &events[i % COUNT_OF(events)]);
	wait_ms(rig, 100);
	assert_received(job, "/no/such/filex/no/such/filex");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(prefix_twice_sends_it_and_no_other_key_is_taken),
		SCREEN_TEST(quick_escape_before_a_key_is_not_turned_into_alt),
		SCREEN_TEST(prefix_shows_what_comes_next),
		SCREEN_TEST(input_behind_a_pasted_path_waits_for_the_look_at_the_disk),
		SCREEN_TEST(releases_and_modifiers_of_a_command_do_not_reach_the_program),
		SCREEN_TEST(large_paste_arrives_whole_between_one_pair_of_markers),
		SCREEN_TEST(other_panes_take_keys_while_a_paste_waits),
		SCREEN_TEST(program_hears_of_the_focus_only_if_it_asked),
		SCREEN_TEST(mouse_goes_to_a_program_that_asks_in_its_own_coordinates),
		SCREEN_TEST(mouse_scrolls_and_selects_for_a_program_that_does_not_ask),
		SCREEN_TEST(half_drawn_frame_is_not_shown_while_other_panes_go_on),
		SCREEN_TEST(clipboard_write_is_announced_and_can_be_turned_off),
		SCREEN_TEST(a_pane_without_the_focus_writes_the_clipboard_only_when_allowed),
		SCREEN_TEST(a_hidden_cursor_keeps_its_place),
		SCREEN_TEST(title_cursor_shape_and_colours_pass_through),
		SCREEN_TEST(nothing_is_painted_while_idle_or_for_a_hidden_pane),
		SCREEN_TEST(flood_is_painted_once_a_frame_and_an_echo_at_once),
		SCREEN_TEST(an_echo_paints_one_row_as_a_whole_frame_would_and_over_nothing),
		SCREEN_TEST(an_answer_behind_a_flood_waits_for_no_whole_frame),
		SCREEN_TEST(dropped_link_is_shown_and_late_keys_are_refused_visibly),
		SCREEN_TEST(lost_sandbox_keeps_its_scrollback_and_no_key_starts_a_shell),
		SCREEN_TEST(refused_key_has_its_own_message),
		SCREEN_TEST(leaving_a_shell_closes_its_pane_and_the_last_one_the_tui),
		SCREEN_TEST(command_that_ends_leaves_its_last_line_and_status_in_sight),
		SCREEN_TEST(read_only_sends_nothing_and_pans_over_a_larger_screen),
		SCREEN_TEST(bare_pane_still_says_that_it_is_not_isolated),
		SCREEN_TEST(bare_pane_is_the_whole_screen),
		SCREEN_TEST(first_output_is_painted_at_once_and_later_output_is_paced),
		SCREEN_TEST(pasted_path_is_offered_for_upload_only_where_it_is_out_of_sight),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
