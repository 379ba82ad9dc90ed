/* Sandboxes that cost money or lose files, and what an endpoint cannot do. */
#include "rig.h"

static struct fake_job *open_billed_session(struct rig *rig)
{
	struct fake_job *job = fake_add_job(rig->prod, "api", JOB_SESSION, "build");
	struct job_ref ref = ref_of(job);
	open_tui(rig, (struct tui_options){.attach = &ref});
	return job;
}

TEST(side_panes_say_why_a_sandbox_is_awake)
{
	struct rig *rig = *state;
	open_billed_session(rig);
	assert_shows(rig, "kept awake by");
}

TEST(detach_names_what_stays_billed_and_ends_nothing_by_itself)
{
	struct rig *rig = *state;
	open_billed_session(rig);
	press(rig, "C-] d");
	assert_shows(rig, "api@prod is kept awake by build");
	press(rig, "Escape");
	assert_false(app_is_leaving(rig->app));
	press(rig, "C-] d Enter");
	assert_true(app_is_leaving(rig->app) && close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "billed");
	assert_non_null(fake_find_job(rig->prod, "api", "build"));
}

TEST(shell_whose_pane_was_closed_is_not_forgotten_and_can_be_stopped)
{
	struct rig *rig = *state;
	open_billed_session(rig);
	fake_add_job(rig->local, "web", JOB_SESSION, "a");
	press(rig, "C-] x");
	wait_ms(rig, 60000);
	press(rig, "C-] s Home Enter C-] d S");
	assert_true(app_is_leaving(rig->app) && close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "Stopped api@prod.");
	assert_int_equal(fake_find_sandbox(rig->prod, "api")->sandbox.state, SANDBOX_STOPPED);
	assert_int_equal(fake_find_sandbox(rig->local, "web")->sandbox.state, SANDBOX_RUNNING);
}

TEST(stop_that_fails_keeps_the_tui_open)
{
	struct rig *rig = *state;
	open_billed_session(rig);
	press(rig, "C-] d");
	error_set(&rig->prod->failure, ERROR_REMOTE, "the bridge said no");
	press(rig, "S");
	assert_false(app_is_leaving(rig->app));
	assert_shows(rig, "the bridge said no");
}

TEST(question_can_be_turned_off_and_the_warning_stays)
{
	struct rig *rig = *state;
	write_config(rig, "[ui]\nask-on-detach = off\n");
	open_billed_session(rig);
	press(rig, "C-] d");
	assert_true(app_is_leaving(rig->app) && close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "billed");
}

TEST(cancelling_a_remote_start_says_that_it_may_still_happen)
{
	struct rig *rig = *state;
	struct start_request request = {sandbox_ref_make("prod", "api"), .create = true};
	rig->prod->stalled = true;
	open_tui(rig, (struct tui_options){.start = &request});
	press(rig, "Escape");
	assert_false(close_tui(rig));
	assert_contains(rig->error.cause, "keep api@prod awake");
}

TEST(local_sandbox_needs_no_question)
{
	struct rig *rig = *state;
	open_session(rig, "a");
	press(rig, "C-] d");
	assert_true(app_is_leaving(rig->app));
}

TEST(starting_a_stopped_sandbox_says_that_it_is_empty)
{
	struct rig *rig = *state;
	fake_add_sandbox(rig->prod, "api", SANDBOX_STOPPED);
	open_session(rig, "a");
	press(rig, "C-] s Down Enter");
	assert_shows(rig, "empty");
}

TEST(pane_of_an_unknown_endpoint_says_so_and_greys_out_its_actions)
{
	struct rig *rig = *state;
	struct sandbox_ref sandbox = sandbox_ref_make("elsewhere", "api");
	struct job_ref job = job_ref_make(&sandbox, JOB_SESSION, "1234");
	open_tui(rig, (struct tui_options){.attach = &job});
	assert_shows(rig, " failed ");
	press(rig, "C-] :");
	type(rig, "upload");
	assert_shows(rig, "its endpoint is not known here");
}

TEST(detach_offers_no_stop_that_the_endpoint_would_refuse)
{
	struct rig *rig = *state;
	static struct sandbox_operations without_stop;
	without_stop = *rig->prod->driver.sandboxes;
	without_stop.stop = NULL;
	rig->prod->driver.sandboxes = &without_stop;
	rig->prod->driver.capabilities &= ~CAN_STOP_SANDBOX;
	open_billed_session(rig);
	press(rig, "C-] d");
	assert_true(app_is_leaving(rig->app) && close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "billed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(side_panes_say_why_a_sandbox_is_awake),
		SCREEN_TEST(detach_names_what_stays_billed_and_ends_nothing_by_itself),
		SCREEN_TEST(shell_whose_pane_was_closed_is_not_forgotten_and_can_be_stopped),
		SCREEN_TEST(stop_that_fails_keeps_the_tui_open),
		SCREEN_TEST(question_can_be_turned_off_and_the_warning_stays),
		SCREEN_TEST(cancelling_a_remote_start_says_that_it_may_still_happen),
		SCREEN_TEST(local_sandbox_needs_no_question),
		SCREEN_TEST(starting_a_stopped_sandbox_says_that_it_is_empty),
		SCREEN_TEST(pane_of_an_unknown_endpoint_says_so_and_greys_out_its_actions),
		SCREEN_TEST(detach_offers_no_stop_that_the_endpoint_would_refuse),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
