/* Watching many sessions at once, and stepping in. */
#include <stdio.h>

#include "rig.h"

static struct fake_job *add_agent(struct rig *rig, int number)
{
	char name[32];
	snprintf(name, sizeof(name), "agent-%d", number);
	struct fake_job *job = fake_add_job(rig->local, name, JOB_SESSION, "run");
	fake_print(job, "output of ");
	fake_print(job, name);
	return job;
}

static void watch(struct rig *rig)
{
	open_tui(rig, (struct tui_options){.watch = true});
}

TEST(wall_shows_the_last_lines_of_what_matches_and_finds_newcomers)
{
	struct rig *rig = *state;
	struct target pattern = {"agent-*"};
	fake_add_job(rig->local, "other", JOB_SESSION, "private");
	fake_print(add_agent(rig, 1), "\x1b[24;1Hlast line\x1b[H");
	add_agent(rig, 2);
	add_agent(rig, 3);
	open_tui(rig,
	         (struct tui_options){.watch = true, .patterns = &pattern, .pattern_count = 1});
	assert_shows(rig, "last line");
	assert_shows(rig, "output of agent-3");
	assert_hides(rig, "other");
	press(rig, "Right");
	add_agent(rig, 0);
	fake_print(fake_add_job(rig->local, "agent-0", JOB_PROCESS, "tests"), "12 passed\n");
	wait_ms(rig, 60000);
	assert_shows(rig, "output of agent-0");
	assert_shows(rig, "12 passed");
	assert_shows(rig, "▸ ○ agent-2/run");
}

TEST(watching_never_types_resizes_answers_rings_or_wakes)
{
	struct rig *rig = *state;
	struct fake_job *jobs[] = {add_agent(rig, 1),
	                           fake_add_job(rig->prod, "far", JOB_SESSION, "run")};
	fake_add_sandbox(rig->prod, "asleep", SANDBOX_STOPPED);
	watch(rig);
	wait_ms(rig, 10000);
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		print(rig, jobs[i], "\x1b[?1000;1004h\x1b[6n\x1b[c\x1b]52;c;aGk=\a");
		press(rig, "Enter x C-] C-]");
		paste(rig, span_of("pasted"));
		click(rig, 10, 10);
		resize(rig, 100 + (int)i, 30);
		press(rig, "Escape Right");
	}
	wait_ms(rig, 60000);
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		assert_received(jobs[i], "");
		assert_int_equal(jobs[i]->resizes, 0);
	}
	assert_int_equal(rig->prod->starts + app_tty(rig->app)->clipboard.length, 0);
}

TEST(hundred_tiles_are_paged_filtered_and_painted_only_in_sight)
{
	struct rig *rig = *state;
	struct fake_job *last = NULL;
	for (int i = 1; i <= 100; i++)
		last = add_agent(rig, i);
	watch(rig);
	assert_shows(rig, "page 1/12");
	wait_ms(rig, 60000);
	int frames = app_tty(rig->app)->frames;
	print(rig, last, "!");
	assert_in_range(app_tty(rig->app)->frames, frames, frames + 1);
	press(rig, "n");
	assert_shows(rig, "output of agent-18");
	type(rig, "/t-100\r");
	assert_shows(rig, "output of agent-100!");
	assert_shows(rig, "1 of 1");
	press(rig, "Escape");
	resize(rig, 300, 80);
	assert_hides(rig, "page 1/");
	assert_shows(rig, "agent-1/run");
}

TEST(taking_over_is_marked_and_handing_back_restores_the_size)
{
	struct rig *rig = *state;
	struct fake_job *job = add_agent(rig, 1);
	fake_resize(job, 132, 43);
	watch(rig);
	press(rig, "T");
	assert_shows(rig, "TAKEN OVER");
	type(rig, "qT\r");
	assert_size(job, 80, 21);
	press(rig, "C-] T y");
	wait_ms(rig, 1000);
	assert_hides(rig, "TAKEN OVER");
	assert_size(job, 132, 43);
	assert_received(job, "qT\r");
}

TEST(closing_the_wall_hands_back_too)
{
	struct rig *rig = *state;
	struct fake_job *job = add_agent(rig, 1);
	struct fake_job *own = open_session(rig, "a");
	press(rig, "C-] w h h T");
	assert_size(job, 80, 21);
	press(rig, "C-] w k");
	wait_ms(rig, 1000);
	assert_size(job, 80, 24);
	assert_received(own, "k");
}

TEST(wall_names_an_endpoint_that_it_cannot_see)
{
	struct rig *rig = *state;
	error_set(&rig->prod->failure, ERROR_NETWORK, "no route to host");
	watch(rig);
	assert_shows(rig, "prod cannot be listed");
}

TEST(read_only_wall_cannot_take_over)
{
	struct rig *rig = *state;
	struct fake_job *job = add_agent(rig, 1);
	open_tui(rig, (struct tui_options){.watch = true, .read_only = true});
	press(rig, "T x");
	assert_hides(rig, "TAKEN OVER");
	assert_received(job, "");
}

TEST(tile_can_be_searched_and_outlasts_its_sandbox)
{
	struct rig *rig = *state;
	add_agent(rig, 1);
	add_agent(rig, 2);
	watch(rig);
	fake_stop_sandbox(rig->local, "agent-1");
	wait_ms(rig, 60000);
	assert_shows(rig, " lost ");
	press(rig, "C-] /");
	type(rig, "output\rVy");
	assert_contains(buffer_text(&app_tty(rig->app)->clipboard), "output of agent-1");
	press(rig, "Escape q");
	assert_true(app_is_leaving(rig->app));
}

TEST(tiles_are_in_the_order_of_their_numbers)
{
	struct rig *rig = *state;
	add_agent(rig, 10);
	add_agent(rig, 11);
	watch(rig);
	add_agent(rig, 9);
	wait_ms(rig, 60000);
	assert_shows(rig, "▸ ○ agent-9/run");
	const char *text = screen(rig);
	assert_true(strstr(text, "agent-9/run") < strstr(text, "agent-10/run"));
	assert_true(strstr(text, "agent-10/run") < strstr(text, "agent-11/run"));
}

TEST(tile_of_an_editor_shows_the_lines_round_its_cursor)
{
	struct rig *rig = *state;
	fake_print(add_agent(rig, 1), "\x1b[?1049h\x1b[24;1Hruler\x1b[2;1Hint main");
	add_agent(rig, 2);
	add_agent(rig, 3);
	watch(rig);
	assert_shows(rig, "int main");
}

TEST(list_puts_the_most_urgent_first_and_an_answer_resizes_nothing)
{
	struct rig *rig = *state;
	struct fake_job *jobs[] = {add_agent(rig, 1), add_agent(rig, 2), add_agent(rig, 3)};
	watch(rig);
	wait_ms(rig, 10000);
	print(rig, jobs[2], "\r\nDeploy? [y/N] ");
	wait_ms(rig, 60000);
	print(rig, jobs[1], "\r\ncompiling");
	press(rig, "v");
	wait_ms(rig, 1000);
	assert_shows(rig, "◆ agent-3/run  waiting      1m 01s   Deploy? [y/N]");
	assert_int_equal(locate(rig, "Deploy?").line, 1);
	assert_int_equal(locate(rig, "compiling").line, 2);
	assert_int_equal(locate(rig, "output of agent-1").line, 3);
	press(rig, "Up Up r");
	assert_shows(rig, "ANSWERING agent-3/run");
	type(rig, "q");
	wait_ms(rig, 1000);
	press(rig, "Enter r Escape x");
	wait_ms(rig, 1000);
	assert_hides(rig, "ANSWERING");
	assert_received(jobs[2], "q\r");
	assert_int_equal(jobs[2]->resizes, 0);
}

TEST(read_only_wall_cannot_answer)
{
	struct rig *rig = *state;
	struct fake_job *job = add_agent(rig, 1);
	open_tui(rig, (struct tui_options){.watch = true, .read_only = true, .list = true});
	press(rig, "r y");
	wait_ms(rig, 1000);
	assert_received(job, "");
}

TEST(tile_skips_blank_lines_and_the_input_box_and_marks_where_it_is_cut)
{
	struct rig *rig = *state;
	for (int i = 2; i <= 9; i++)
		add_agent(rig, i);
	fake_print(
		add_agent(rig, 1),
		"\x1b[?1004h\r\n1\r\n2\r\n3\r\n4\r\n5\r\nthe result, in a line too long for a tile"
		"\x1b[21H────────\r\n❯ \r\n────────\r\nhints");
	watch(rig);
	assert_shows(rig, "\n1                        ↑│");
	assert_shows(rig, "\nthe result, in a line too→│");
	assert_hides(rig, "hints");
}

TEST(the_mouse_types_nothing_into_an_answer)
{
	struct rig *rig = *state;
	struct fake_job *job = add_agent(rig, 1);
	watch(rig);
	press(rig, "r y");
	send_event(rig, (struct input_event){INPUT_MOUSE, span_of("\x1b[<0;5;5M"),
	                                     .mouse = {.button = MOUSE_LEFT, .row = 4, .col = 4}});
	press(rig, "Enter");
	wait_ms(rig, 1000);
	assert_received(job, "y\r");
}

TEST(a_popup_over_an_empty_wall_is_no_tile_to_take_over)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] *");
	press(rig, "C-] ~ C-] w / z z z Enter");
	assert_shows(rig, "No tile matches");
	press(rig, "C-] ~ C-] T");
	assert_shows(rig, "Only a running session can be taken over");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(tile_skips_blank_lines_and_the_input_box_and_marks_where_it_is_cut),
		SCREEN_TEST(list_puts_the_most_urgent_first_and_an_answer_resizes_nothing),
		SCREEN_TEST(read_only_wall_cannot_answer),
		SCREEN_TEST(wall_shows_the_last_lines_of_what_matches_and_finds_newcomers),
		SCREEN_TEST(watching_never_types_resizes_answers_rings_or_wakes),
		SCREEN_TEST(hundred_tiles_are_paged_filtered_and_painted_only_in_sight),
		SCREEN_TEST(taking_over_is_marked_and_handing_back_restores_the_size),
		SCREEN_TEST(closing_the_wall_hands_back_too),
		SCREEN_TEST(wall_names_an_endpoint_that_it_cannot_see),
		SCREEN_TEST(read_only_wall_cannot_take_over),
		SCREEN_TEST(tile_can_be_searched_and_outlasts_its_sandbox),
		SCREEN_TEST(tiles_are_in_the_order_of_their_numbers),
		SCREEN_TEST(tile_of_an_editor_shows_the_lines_round_its_cursor),
		SCREEN_TEST(the_mouse_types_nothing_into_an_answer),
		SCREEN_TEST(a_popup_over_an_empty_wall_is_no_tile_to_take_over),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
