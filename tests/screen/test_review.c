/* Where the review view opens, in a sandbox with no copy. tests/e2e/changes has it with one. */
#include "rig.h"

TEST(a_wide_pane_is_split_and_a_narrow_one_keeps_its_size)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "agent");
	int cols = job->job.cols;
	print(rig, job, "thinking");
	press(rig, "C-] v");
	assert_shows(rig, "has no project from this machine");
	assert_hides(rig, "thinking");
	assert_int_equal(job->job.cols, cols);
	press(rig, "C-] v");
	assert_shows(rig, "thinking");

	resize(rig, 200, 50);
	press(rig, "C-] v C-] o C-] v");
	assert_shows(rig, "has no project from this machine");
	assert_shows(rig, "thinking");
	assert_int_equal(app_workspace(rig->app)->pane_count, 2);
	press(rig, "q");
	assert_int_equal(app_workspace(rig->app)->pane_count, 1);
}

TEST(with_no_changes_no_key_does_anything_to_the_session)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "agent");
	press(rig, "C-] v j k Space G g ] [ Tab BTab f n N c R / x Enter a A * x X _");
	assert_shows(rig, "There are no changes");
	assert_received(job, "");
}

TEST(it_opens_over_the_wall_and_returns_there)
{
	struct rig *rig = *state;
	open_session(rig, "agent");
	press(rig, "C-] w C-] v");
	assert_shows(rig, "has no project from this machine");
	press(rig, "q");
	assert_shows(rig, "WATCHING");
}

TEST(rewind_says_when_there_are_no_checkpoints)
{
	static const char *const keys[] = {"{", "}", "d", "R", "N"};
	struct rig *rig = *state;
	print(rig, open_session(rig, "agent"), "thinking");
	press(rig, "C-] r");
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		assert_hides(rig, "No checkpoints");
		press(rig, keys[i]);
		assert_shows(rig, "No checkpoints");
		wait_ms(rig, 30000);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(a_wide_pane_is_split_and_a_narrow_one_keeps_its_size),
		SCREEN_TEST(with_no_changes_no_key_does_anything_to_the_session),
		SCREEN_TEST(it_opens_over_the_wall_and_returns_there),
		SCREEN_TEST(rewind_says_when_there_are_no_checkpoints),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
