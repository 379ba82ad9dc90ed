/* The side panes, the palette, and what they do to sandboxes and sessions. */
#include <signal.h>

#include "rig.h"

TEST(side_panes_keep_themselves_current_and_wake_nothing)
{
	struct rig *rig = *state;
	open_session(rig, "build");
	fake_add_sandbox(rig->prod, "asleep", SANDBOX_STOPPED);
	fake_exit(fake_add_job(rig->local, "web", JOB_SESSION, "tests"), 1);
	wait_ms(rig, 60000);
	assert_shows(rig, "○ asleep");
	assert_shows(rig, "✗ tests   exit 1");
	press(rig, "C-] s Down");
	assert_shows(rig, "SESSIONS asleep");
	assert_int_equal(rig->prod->starts, 0);
}

TEST(side_panes_hide_below_80_columns_and_float_when_asked_for)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	resize(rig, 79, 24);
	assert_hides(rig, "SANDBOXES");
	press(rig, "C-] s");
	assert_shows(rig, "SANDBOXES");
	wait_ms(rig, 1000);
	assert_size(job, 79, 22);
	press(rig, "Escape C-] b");
	wait_ms(rig, 1000);
	assert_size(job, 59, 22);
}

TEST(side_panes_filter_and_open_by_key_and_by_click)
{
	struct rig *rig = *state;
	struct fake_job *far = fake_add_job(rig->prod, "api", JOB_SESSION, "server");
	struct fake_job *near = fake_add_job(rig->local, "web", JOB_SESSION, "other");
	open_session(rig, "a");
	click_on(rig, "other");
	assert_ptr_equal(focused_job(rig), near);
	press(rig, "C-] s / a p i");
	assert_hides(rig, "● web");
	press(rig, "Enter");
	assert_ptr_equal(focused_job(rig), far);
	assert_shows(rig, "api@prod/server");
}

TEST(endpoint_that_is_down_says_why)
{
	struct rig *rig = *state;
	error_set(&rig->prod->failure, ERROR_NETWORK, "cannot resolve the host");
	open_session(rig, "a");
	assert_shows(rig, "unreachable");
	press(rig, "C-] s Down Enter");
	assert_shows(rig, "cannot resolve the host");
}

TEST(session_is_renamed_and_ended_from_the_side_panes)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] s Tab");
	assert_shows(rig, "r rename");
	press(rig, "r C-u");
	type(rig, "a/b\r");
	assert_shows(rig, "Rename web/a");
	press(rig, "C-u");
	type(rig, "build\r");
	assert_shows(rig, "web/build");
	press(rig, "x Enter");
	assert_non_null(fake_find_job(rig->local, "web", "build"));
	press(rig, "x y");
	assert_null(fake_find_job(rig->local, "web", "build"));
	assert_shows(rig, "No session is open");
}

TEST(sandbox_is_created_with_its_network_and_labelled)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] s n");
	type(rig, "web\r");
	assert_shows(rig, "already");
	type(rig, "2\rh");
	assert_int_equal(fake_find_sandbox(rig->local, "web2")->sandbox.settings.network,
	                 SANDBOX_NETWORK_HOST);
	assert_shows(rig, "host network");
	press(rig, "C-] N");
	type(rig, "shut\rn");
	assert_shows(rig, "no network");
}

TEST(removing_a_sandbox_asks_first)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] s x");
	assert_shows(rig, "Remove web?");
	press(rig, "Escape s y");
	assert_int_equal(fake_find_sandbox(rig->local, "web")->sandbox.state, SANDBOX_STOPPED);
	press(rig, "x y");
	assert_null(fake_find_sandbox(rig->local, "web"));
}

TEST(signal_menu_sends_listed_and_named_signals)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	press(rig, "C-] k t");
	assert_int_equal(job->signal, SIGTERM);
	assert_shows(rig, "● live  Sent SIGTERM to web/a");
	assert_shows(rig, "^] ? help");
	press(rig, "C-] k a");
	type(rig, "nope\r");
	assert_shows(rig, "no such signal");
	press(rig, "C-u");
	type(rig, "winch\r");
	assert_int_equal(job->signal, SIGWINCH);
	assert_received(job, "");
}

TEST(slow_start_shows_progress_leaves_other_panes_working_and_cancels)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	rig->local->stalled = true;
	press(rig, "C-] %");
	wait_ms(rig, 3100);
	assert_shows(rig, "(3s)");
	press(rig, "C-] o k C-] o C-c");
	assert_received(first, "k");
	assert_ptr_equal(focused_job(rig), first);
	assert_int_equal(app_workspace(rig->app)->pane_count, 1);
}

TEST(failed_new_fails_the_command_with_its_error)
{
	struct rig *rig = *state;
	struct start_request request = {sandbox_ref_make("prod", "api"), .create = true};
	error_set(&rig->prod->failure, ERROR_DENIED, "wrong key");
	open_tui(rig, (struct tui_options){.start = &request});
	assert_true(app_is_leaving(rig->app));
	assert_false(close_tui(rig));
	assert_contains(rig->error.cause, "wrong key");
}

TEST(no_isolation_is_offered_and_labelled_but_never_assumed)
{
	struct rig *rig = *state;
	error_set(&rig->local->failure, ERROR_UNSUPPORTED, "user namespaces are turned off");
	open_tui(rig, (struct tui_options){0});
	assert_shows(rig, "user namespaces are turned off");
	assert_shows(rig, "--no-isolation");
	rig->local->failure.kind = ERROR_NONE;
	press(rig, "n Enter");
	assert_null(fake_find_sandbox(rig->local, "default"));
	press(rig, "n y");
	assert_true(fake_find_sandbox(rig->local, "default")->sandbox.settings.no_isolation);
	assert_shows(rig, "not isolated");
}

TEST(palette_runs_actions_and_jumps_to_any_session)
{
	struct rig *rig = *state;
	struct fake_job *far = fake_add_job(rig->prod, "api", JOB_SESSION, "server");
	open_session(rig, "a");
	press(rig, "C-] :");
	type(rig, "zoom");
	assert_shows(rig, "there is only one pane");
	press(rig, "C-u");
	type(rig, "splbes");
	assert_shows(rig, "^] %");
	press(rig, "Enter");
	assert_int_equal(app_workspace(rig->app)->pane_count, 2);
	press(rig, "C-] :");
	type(rig, "apiserver\r");
	assert_ptr_equal(focused_job(rig), far);
}

TEST(names_from_a_sandbox_stay_text)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "1");
	xstrset(&job->job.foreground, "\x1b[2J\n");
	wait_ms(rig, 60000);
	assert_shows(rig, "\\x1b[2J\\n");
	assert_hides(rig, "\x1b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(side_panes_keep_themselves_current_and_wake_nothing),
		SCREEN_TEST(side_panes_hide_below_80_columns_and_float_when_asked_for),
		SCREEN_TEST(side_panes_filter_and_open_by_key_and_by_click),
		SCREEN_TEST(endpoint_that_is_down_says_why),
		SCREEN_TEST(session_is_renamed_and_ended_from_the_side_panes),
		SCREEN_TEST(sandbox_is_created_with_its_network_and_labelled),
		SCREEN_TEST(removing_a_sandbox_asks_first),
		SCREEN_TEST(signal_menu_sends_listed_and_named_signals),
		SCREEN_TEST(slow_start_shows_progress_leaves_other_panes_working_and_cancels),
		SCREEN_TEST(failed_new_fails_the_command_with_its_error),
		SCREEN_TEST(no_isolation_is_offered_and_labelled_but_never_assumed),
		SCREEN_TEST(palette_runs_actions_and_jumps_to_any_session),
		SCREEN_TEST(names_from_a_sandbox_stay_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
