/* Which keys, pastes and clicks reach a pane's program, and in what form. */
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
		SCREEN_TEST(releases_and_modifiers_of_a_command_do_not_reach_the_program),
		SCREEN_TEST(large_paste_arrives_whole_between_one_pair_of_markers),
		SCREEN_TEST(other_panes_take_keys_while_a_paste_waits),
		SCREEN_TEST(program_hears_of_the_focus_only_if_it_asked),
		SCREEN_TEST(mouse_goes_to_a_program_that_asks_in_its_own_coordinates),
		SCREEN_TEST(mouse_scrolls_and_selects_for_a_program_that_does_not_ask),
		SCREEN_TEST(pasted_path_is_offered_for_upload_only_where_it_is_out_of_sight),
		SCREEN_TEST(input_behind_a_pasted_path_waits_for_the_look_at_the_disk),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
