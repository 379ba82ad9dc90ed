/* Seeing which session needs the user, and getting there. */
#include <stdlib.h>

#include "rig.h"

static const char question[] = "\r\nDo you want to proceed? [y/N] ";

TEST(hidden_tab_is_marked_as_it_works_calls_and_ends)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] c");
	wait_ms(rig, 60000);
	assert_shows(rig, " 1:a  2:");
	assert_shows(rig, "○ a ");
	print(rig, job, "compiling\r\n");
	wait_ms(rig, 1000);
	assert_shows(rig, " 1:a● ");
	print(rig, job, "\a");
	wait_ms(rig, 60000);
	assert_shows(rig, " 1:a◆ ");
	assert_shows(rig, "◆ web");
	assert_int_equal(app_tty(rig->app)->notifications, 1);
	press(rig, "C-] a C-] l");
	assert_hides(rig, "◆");
	fake_exit(job, 3);
	wait_ms(rig, 60000);
	assert_shows(rig, " 1:a✗ ");
}

TEST(reason_for_a_call_can_be_read_on_arrival)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] c");
	print(rig, job, "\x1b]9;tests failed\a");
	wait_ms(rig, 60000);
	press(rig, "C-] a");
	wait_ms(rig, 60000);
	assert_shows(rig, " web/a  tests failed ");
	press(rig, "x");
	print(rig, job, "x");
	assert_hides(rig, "tests failed");
}

TEST(bell_in_the_pane_being_looked_at_raises_no_alert)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	print(rig, job, "\a");
	wait_ms(rig, 60000);
	assert_int_equal(app_tty(rig->app)->bells, 1);
	assert_int_equal(app_tty(rig->app)->notifications, 0);
	assert_hides(rig, "◆");
	send_event(rig, (struct input_event){INPUT_FOCUS, .focused = false});
	print(rig, job, "\a");
	wait_ms(rig, 60000);
	assert_int_equal(app_tty(rig->app)->notifications, 1);
	assert_shows(rig, "◆ web/a");
}

TEST(one_key_goes_through_those_that_wait_longest_first)
{
	struct rig *rig = *state;
	struct fake_job *jobs[] = {
		fake_add_job(rig->prod, "one", JOB_SESSION, "run"),
		fake_add_job(rig->prod, "three", JOB_SESSION, "run"),
		fake_add_job(rig->prod, "two", JOB_SESSION, "run"),
	};
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		fake_print(jobs[i], "thinking");
	open_tui(rig, (struct tui_options){.watch = true});
	fake_answer_probe(rig->prod, 20);
	wait_ms(rig, 60000);
	press(rig, "a");
	assert_shows(rig, "No session needs attention");
	print(rig, jobs[2], question);
	wait_ms(rig, 120000);
	print(rig, jobs[0], question);
	wait_ms(rig, 60000);
	assert_shows(rig, "◆ 2 waiting");
	assert_shows(rig, " waiting 2m ");
	assert_int_equal(app_tty(rig->app)->notifications, 2);
	press(rig, "a");
	assert_shows(rig, "▸ ◆ two@prod/run");
	press(rig, "a");
	assert_shows(rig, "▸ ◆ one@prod/run");
	press(rig, "a T y");
	assert_received(jobs[2], "y");
}

TEST(session_that_no_pane_shows_can_call_too)
{
	struct rig *rig = *state;
	struct fake_job *far = fake_add_job(rig->local, "other", JOB_SESSION, "agent");
	open_session(rig, "a");
	wait_ms(rig, 60000);
	far->job.activity = (struct job_activity){.known = true, .alert = "needs approval"};
	wait_ms(rig, 60000);
	assert_shows(rig, "◆ other");
	assert_int_equal(app_tty(rig->app)->notifications, 1);
	press(rig, "C-] a");
	assert_ptr_equal(focused_job(rig), far);
}

TEST(wall_knows_what_happened_before_it_was_opened)
{
	struct rig *rig = *state;
	wait_ms(rig, 3600000);
	fake_add_job(rig->local, "hung", JOB_SESSION, "run")->job.activity =
		(struct job_activity){.known = true, .quiet_ms = 720000};
	struct fake_job *asked = fake_add_job(rig->local, "asked", JOB_SESSION, "run");
	fake_print(asked, "Proceed? ");
	asked->job.activity =
		(struct job_activity){.known = true, .quiet_ms = 60000, .rest_ms = 60000};
	strv_push(&asked->job.activity.asking, "Proceed?");
	fake_add_job(rig->local, "rang", JOB_SESSION, "run")->job.activity = (struct job_activity){
		.known = true, .quiet_ms = 180000, .alert_ms = 180000, .alert = "help"};
	open_tui(rig, (struct tui_options){.watch = true});
	wait_ms(rig, 10000);
	assert_shows(rig, " quiet 12m ");
	assert_shows(rig, " waiting 1m ");
	assert_shows(rig, " waiting 3m ");
	assert_int_equal(app_tty(rig->app)->notifications, 0);
	press(rig, "a");
	assert_shows(rig, "rang/run  help");
	press(rig, "Escape");
	assert_shows(rig, "◆ 1 waiting");
}

TEST(session_that_only_spins_says_so_and_raises_no_alert)
{
	struct rig *rig = *state;
	struct fake_job *job = fake_add_job(rig->local, "agent", JOB_SESSION, "run");
	open_tui(rig, (struct tui_options){.watch = true});
	for (int seconds = 0; seconds < 150; seconds++) {
		char *line = xasprintf("\r%s Thinking (%dm %ds, esc stops)\x1b[K",
		                       seconds % 2 ? "⠋" : "✻", seconds / 60, seconds % 60);
		print(rig, job, line);
		free(line);
		wait_ms(rig, 1000);
		if (seconds == 30)
			assert_shows(rig, " working ");
	}
	assert_shows(rig, "◌ agent/run");
	assert_shows(rig, " stuck 2m ");
	assert_int_equal(app_tty(rig->app)->notifications, 0);
	print(rig, job, "\r编辑文件\x1b[K");
	wait_ms(rig, 1000);
	assert_shows(rig, " working ");
}

TEST(tabs_name_the_sandbox_where_sessions_share_a_name)
{
	struct rig *rig = *state;
	struct fake_job *other = fake_add_job(rig->local, "api", JOB_SESSION, "run");
	other->job.activity = (struct job_activity){.known = true, .alert = "help"};
	open_session(rig, "run");
	assert_shows(rig, " 1:run ");
	press(rig, "C-] a");
	assert_shows(rig, " 1:web  2:api ");
}

TEST(side_pane_shows_only_the_latest_finished_commands)
{
	struct rig *rig = *state;
	for (char name[] = "a"; name[0] <= 'e'; name[0]++) {
		struct fake_job *job = fake_add_job(rig->local, "web", JOB_PROCESS, name);
		job->job.name[0] = '\0';
		strv_finish(&job->job.command);
		strv_extend(&job->job.command, (const char *const[]){"make", name, NULL});
		fake_exit(job, 0);
	}
	open_session(rig, "run");
	assert_shows(rig, "make c");
	assert_hides(rig, "make b");
	assert_shows(rig, "2 more ended");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(tabs_name_the_sandbox_where_sessions_share_a_name),
		SCREEN_TEST(side_pane_shows_only_the_latest_finished_commands),
		SCREEN_TEST(hidden_tab_is_marked_as_it_works_calls_and_ends),
		SCREEN_TEST(reason_for_a_call_can_be_read_on_arrival),
		SCREEN_TEST(bell_in_the_pane_being_looked_at_raises_no_alert),
		SCREEN_TEST(one_key_goes_through_those_that_wait_longest_first),
		SCREEN_TEST(session_that_no_pane_shows_can_call_too),
		SCREEN_TEST(wall_knows_what_happened_before_it_was_opened),
		SCREEN_TEST(session_that_only_spins_says_so_and_raises_no_alert),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
