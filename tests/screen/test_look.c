/* Popups, keys that yield, and how the screen uses its room. */
#include "rig.h"
#include "tui/core/run.h"

static void run(struct rig *rig, const char *line)
{
	run_now(rig->app, line);
	wait_ms(rig, 20);
}

TEST(popup_takes_the_keys_and_comes_back_as_it_was_hidden)
{
	struct rig *rig = *state;
	struct fake_job *pane = open_session(rig, "a");
	press(rig, "C-] *");
	struct fake_job *popup = fake_find_job(rig->local, "web", "1");
	assert_size(popup, 62, 16);
	print(rig, popup, "floating");
	type(rig, "in");
	press(rig, "C-] *");
	assert_hides(rig, "floating");
	type(rig, "out");
	press(rig, "C-] ~");
	assert_shows(rig, "floating");
	click(rig, 79, 0);
	assert_hides(rig, "floating");
	assert_received(popup, "in");
	assert_received(pane, "out");
	assert_null(fake_find_job(rig->local, "web", "2"));
}

TEST(popup_keeps_the_output_of_a_command_until_enter)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	run(rig, "popup --size 5 -- make");
	assert_shows(rig, "from 10% to 100%");
	run(rig, "popup --size 50% -- make");
	struct fake_job *popup = fake_find_job(rig->local, "web", "1");
	assert_size(popup, 38, 9);
	fake_exit(popup, 2);
	print(rig, fake_find_job(rig->local, "web", "a"), "beneath");
	assert_shows(rig, "exit 2");
	press(rig, "Enter C-] ~");
	assert_shows(rig, "no popup");
	assert_shows(rig, "beneath");
}

TEST(bell_hands_back_only_the_key_that_was_just_yielded)
{
	struct rig *rig = *state;
	write_config(rig, "[keys]\nyield = M-t\nyield-to = bash\n[keys.direct]\nnew-tab = M-t\n");
	struct fake_job *job = open_session(rig, "a");
	press(rig, "M-t x");
	print(rig, job, "\a");
	press(rig, "M-t");
	wait_ms(rig, 3000);
	print(rig, job, "\a");
	assert_received(job, "\033tx\033t");
	assert_int_equal(app_workspace(rig->app)->tab_count, 1);
	press(rig, "M-t");
	print(rig, job, "\a\a");
	assert_int_equal(app_workspace(rig->app)->tab_count, 2);
}

TEST(mistakes_in_items_colours_and_yielding_keys_are_named)
{
	struct rig *rig = *state;
	write_config(rig, "[ui]\nstatus = link clok\n[colors]\nbar = 256\n[keys]\nyield = C-h\n");
	open_session(rig, "a");
	resize(rig, 200, 24);
	assert_shows(rig, "did you mean clock?");
	assert_shows(rig, "config:4: bar cannot be \"256\"");
	assert_shows(rig, "config:6: \"C-h\" is no direct key");
	assert_shows(rig, "web@local");
}

TEST(help_flows_into_columns_and_has_one_row_for_the_numbered_tabs)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	resize(rig, 200, 55);
	press(rig, "C-] ?");
	assert_shows(rig, "1 to 9");
	assert_hides(rig, "Go to tab 2");
	assert_true(locate(rig, "Layout: even columns").col > 60);
	click_on(rig, "Layout: even columns");
	assert_true(locate(rig, "layout-columns").col > 0);
}

TEST(side_panes_float_below_100_columns)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] R C-] s");
	assert_shows(rig, "SANDBOXES");
	assert_size(job, 80, 22);
	press(rig, "Escape");
	assert_hides(rig, "SANDBOXES");
	resize(rig, 100, 24);
	assert_size(job, 80, 22);
	assert_shows(rig, "SANDBOXES");
}

TEST(short_last_row_of_the_wall_fills_the_width)
{
	struct rig *rig = *state;
	fake_add_job(rig->local, "web", JOB_SESSION, "b");
	fake_add_job(rig->local, "web", JOB_SESSION, "c");
	open_session(rig, "d");
	press(rig, "C-] w");
	click(rig, 70, 20);
	assert_shows(rig, "tile 3 of 3");
}

TEST(copy_mode_selects_in_a_pane_whose_program_has_the_mouse)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\033[?1002h\033[?1006hsome words");
	struct position start = locate(rig, "some");
	press(rig, "C-] [");
	drag(rig, start.col, (int)start.line, start.col + 3, (int)start.line);
	assert_string_equal(buffer_text(&app_tty(rig->app)->clipboard), "some");
	assert_received(job, "");
}

TEST(lost_pane_is_told_from_the_session_that_took_its_name)
{
	struct rig *rig = *state;
	fake_remove_job(open_session(rig, "a"));
	fake_add_job(rig->local, "web", JOB_SESSION, "a");
	wait_ms(rig, 30000);
	assert_shows(rig, "web/a (old)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(popup_takes_the_keys_and_comes_back_as_it_was_hidden),
		SCREEN_TEST(popup_keeps_the_output_of_a_command_until_enter),
		SCREEN_TEST(bell_hands_back_only_the_key_that_was_just_yielded),
		SCREEN_TEST(mistakes_in_items_colours_and_yielding_keys_are_named),
		SCREEN_TEST(help_flows_into_columns_and_has_one_row_for_the_numbered_tabs),
		SCREEN_TEST(side_panes_float_below_100_columns),
		SCREEN_TEST(short_last_row_of_the_wall_fills_the_width),
		SCREEN_TEST(copy_mode_selects_in_a_pane_whose_program_has_the_mouse),
		SCREEN_TEST(lost_pane_is_told_from_the_session_that_took_its_name),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
