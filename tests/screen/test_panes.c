/* Splitting, focus, zoom, resizing and tabs. */
#include "rig.h"

TEST(first_run_opens_a_shell_in_the_default_sandbox)
{
	struct rig *rig = *state;
	open_tui(rig, (struct tui_options){0});
	assert_string_equal(focused_job(rig)->sandbox->sandbox.name, "default");
	assert_size(focused_job(rig), 60, 22);
	assert_shows(rig, "^] ? help");
}

TEST(screen_has_side_panes_titles_borders_and_a_status_line)
{
	struct rig *rig = *state;
	fake_add_sandbox(rig->local, "scratch", SANDBOX_STOPPED);
	print(rig, open_session(rig, "build"), "$ make");
	resize(rig, 80, 14);
	press(rig, "C-] % C-] \"");
	wait_ms(rig, 60000);
	fake_answer_probe(rig->local, 23);
	wait_ms(rig, 100);
	assert_string_equal(
		screen(rig),
		" SANDBOXES         │ web/build ───────────────────┬ web/1 ──────────────────────\n"
		" local             │$ make                        │\n"
		"  ○ scratch        │                              │\n"
		" ▸● web            │                              │\n"
		" prod              │                              │\n"
		"   none            │                              │\n"
		" SESSIONS web      │                              │\n"
		"  ○ build     bash │                              ├ ▸ web/2 ────────────────────\n"
		"  ○ 1         bash │                              │\n"
		" ▸○ 2         bash │                              │\n"
		"                   │                              │\n"
		"                   │                              │\n"
		" ^] s browse       │                              │\n"
		" 1:bash  web@local  ● 23 ms                                           ^] ? "
		"help\n");
}

TEST(split_gives_each_shell_its_share_and_the_new_one_the_keys)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] |");
	struct fake_job *second = focused_job(rig);
	press(rig, "C-] -");
	struct fake_job *third = focused_job(rig);
	type(rig, "ls");
	assert_size(first, 30, 22);
	assert_size(second, 29, 11);
	assert_size(third, 29, 10);
	assert_received(first, "");
	assert_received(third, "ls");
}

TEST(split_starts_in_the_directory_of_its_pane)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\x1b]7;file://box/workspace/src\a");
	press(rig, "C-] %");
	assert_string_equal(focused_job(rig)->job.cwd, "/workspace/src");
	xstrset(&focused_job(rig)->job.directory, "/tmp/just now");
	press(rig, "C-] \"");
	assert_string_equal(focused_job(rig)->job.cwd, "/tmp/just now");
}

TEST(keys_typed_while_a_shell_starts_reach_it)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-]");
	type(rig, "%make\r");
	assert_received(focused_job(rig), "make\r");
	assert_received(fake_find_job(rig->local, "web", "a"), "");
}

TEST(pane_too_small_to_split_says_so_and_starts_nothing)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	resize(rig, 60, 4);
	press(rig, "C-] \"");
	assert_shows(rig, "No room");
	assert_int_equal(list_count(&rig->local->jobs), 1);
}

TEST(arrows_move_the_focus_and_wrap_around)
{
	struct rig *rig = *state;
	struct fake_job *left = open_session(rig, "a");
	press(rig, "C-] %");
	struct fake_job *upper = focused_job(rig);
	press(rig, "C-] \"");
	struct fake_job *lower = focused_job(rig);
	press(rig, "C-] Up");
	assert_ptr_equal(focused_job(rig), upper);
	press(rig, "C-] Right");
	assert_ptr_equal(focused_job(rig), left);
	press(rig, "C-] ;");
	assert_ptr_equal(focused_job(rig), upper);
	press(rig, "C-] o");
	assert_ptr_equal(focused_job(rig), lower);
}

TEST(closing_a_pane_leaves_its_session_running)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-] x");
	assert_size(first, 60, 22);
	press(rig, "C-] x");
	assert_shows(rig, "No session is open");
	assert_int_equal(list_count(&rig->local->jobs), 2);
	assert_false(app_is_leaving(rig->app));
}

TEST(zoom_fills_the_tab_until_the_focus_moves)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	print(rig, first, "underneath");
	press(rig, "C-] % C-] z");
	struct fake_job *second = focused_job(rig);
	assert_size(second, 60, 22);
	assert_size(first, 30, 22);
	assert_hides(rig, "underneath");
	assert_shows(rig, "[zoom]");
	press(rig, "C-] o");
	assert_size(second, 29, 22);
	assert_shows(rig, "underneath");
}

TEST(resize_keys_repeat_without_the_prefix_for_a_moment)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-] C-Left C-Left M-Left");
	wait_ms(rig, 1000);
	assert_size(first, 23, 22);
	press(rig, "C-Left");
	assert_received(focused_job(rig), "\x1b[1;5D");
	press(rig, "C-] E");
	wait_ms(rig, 1000);
	assert_size(first, 30, 22);
}

TEST(dragging_a_border_resizes_and_stops_at_the_least_size)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-] \"");
	drag(rig, 50, 5, 60, 5);
	drag(rig, 70, 12, 70, 6);
	wait_ms(rig, 1000);
	assert_size(first, 40, 22);
	assert_size(focused_job(rig), 19, 16);
	drag(rig, 60, 5, 0, 5);
	wait_ms(rig, 1000);
	assert_size(first, 4, 22);
}

TEST(swap_and_layouts_rearrange_the_same_sessions)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	print(rig, first, "FIRST");
	press(rig, "C-] % C-] {");
	assert_int_equal(locate(rig, "FIRST").col, 51);
	press(rig, "C-] M-2");
	wait_ms(rig, 1000);
	assert_size(first, 60, 10);
	assert_int_equal(locate(rig, "FIRST").line, 13);
}

TEST(tabs_switch_by_key_and_by_click)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "edit");
	press(rig, "C-] c C-] ,");
	type(rig, "logs\r");
	struct fake_job *second = focused_job(rig);
	assert_shows(rig, " 1:edit  2:logs ");
	press(rig, "C-] n");
	assert_ptr_equal(focused_job(rig), first);
	press(rig, "C-] 2");
	assert_ptr_equal(focused_job(rig), second);
	click_on(rig, "1:edit");
	assert_ptr_equal(focused_job(rig), first);
	press(rig, "C-] > C-] &");
	assert_shows(rig, " 1:logs ");
	assert_hides(rig, ":edit");
}

TEST(current_tab_stays_in_sight_among_many)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	for (int i = 0; i < 14; i++)
		press(rig, "C-] c");
	assert_shows(rig, " 15:");
	assert_hides(rig, " 1:a");
}

TEST(layout_comes_back_after_the_screen_was_too_small_for_it)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	press(rig, "C-] % C-] \" C-] M-Left");
	resize(rig, 1, 1);
	resize(rig, 80, 24);
	wait_ms(rig, 1000);
	assert_size(first, 25, 22);
}

/* The sanitizers judge the drawing; the assertion, that the TUI still works afterwards. */
TEST(random_keys_clicks_and_sizes_leave_it_working)
{
	static const char *const keys[] = {
		"C-] %", "C-] \"",    "C-] x",    "C-] z",    "C-] o",  "C-] c",  "C-] n",
		"C-] !", "C-] {",     "C-] s",    "C-] b",    "C-] ?",  "C-] :",  "C-] k",
		"C-] [", "C-] &",     "C-] N",    "C-] ,",    "Escape", "Escape", "Down",
		"Tab",   "/",         "t",        "v",        "C-] Up", "C-] ]",  "C-] M-Up",
		"C-] /", "C-] Space", "C-] Left", "C-] S-Up", "C-] w",  "C-] T",  "C-] a",
		"C-] D", "C-] K",     "C-] B",    "y",        "C-] r",
	};
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	uint64_t seed = 7;
	for (int step = 0; step < 1500; step++) {
		int col = (int)rng_below(&seed, 100);
		int row = (int)rng_below(&seed, 30);
		size_t kind = rng_below(&seed, 10);
		if (kind == 0)
			resize(rig, 1 + col / (1 + step % 8), 1 + row / (1 + step % 5));
		else if (kind == 1)
			drag(rig, col, row, row * 3, col / 3);
		else
			press(rig, keys[rng_below(&seed, COUNT_OF(keys))]);
	}
	resize(rig, 80, 24);
	press(rig, "Escape Escape Escape Escape");
	if (strstr(screen(rig), "BROADCASTING"))
		press(rig, "C-] B");
	press(rig, "C-] :");
	type(rig, "web/a\r");
	press(rig, "Escape Escape");
	buffer_truncate(&job->input, 0);
	type(rig, "ok");
	assert_received(job, "ok");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(first_run_opens_a_shell_in_the_default_sandbox),
		SCREEN_TEST(screen_has_side_panes_titles_borders_and_a_status_line),
		SCREEN_TEST(split_gives_each_shell_its_share_and_the_new_one_the_keys),
		SCREEN_TEST(split_starts_in_the_directory_of_its_pane),
		SCREEN_TEST(keys_typed_while_a_shell_starts_reach_it),
		SCREEN_TEST(pane_too_small_to_split_says_so_and_starts_nothing),
		SCREEN_TEST(arrows_move_the_focus_and_wrap_around),
		SCREEN_TEST(closing_a_pane_leaves_its_session_running),
		SCREEN_TEST(zoom_fills_the_tab_until_the_focus_moves),
		SCREEN_TEST(resize_keys_repeat_without_the_prefix_for_a_moment),
		SCREEN_TEST(dragging_a_border_resizes_and_stops_at_the_least_size),
		SCREEN_TEST(swap_and_layouts_rearrange_the_same_sessions),
		SCREEN_TEST(tabs_switch_by_key_and_by_click),
		SCREEN_TEST(current_tab_stays_in_sight_among_many),
		SCREEN_TEST(layout_comes_back_after_the_screen_was_too_small_for_it),
		SCREEN_TEST(random_keys_clicks_and_sizes_leave_it_working),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
