/* The layout from one run to the next. */
#include <stdlib.h>

#include "base/files.h"
#include "base/paths.h"
#include "rig.h"

static const char layout_name[] = "dunemux/layout.json";

TEST(tabs_panes_sizes_and_focus_come_back_after_a_kill)
{
	struct rig *rig = *state;
	print(rig, open_session(rig, "a"), "first");
	press(rig, "C-] c C-] , x Enter C-] p C-] % C-] \" C-] M-Left C-] Up C-] b");
	wait_ms(rig, 1000);
	char *before = xstrdup(screen(rig));
	kill_tui(rig);
	open_tui(rig, (struct tui_options){0});
	wait_ms(rig, 1000);
	assert_string_equal(screen(rig), before);
	assert_int_equal(list_count(&rig->local->jobs), 4);
	free(before);
}

TEST(restoring_wakes_no_sandbox_and_enter_starts_a_shell)
{
	struct rig *rig = *state;
	open_session(rig, "build");
	close_tui(rig);
	fake_stop_sandbox(rig->local, "web");
	open_tui(rig, (struct tui_options){0});
	wait_ms(rig, 60000);
	assert_int_equal(rig->local->starts, 0);
	assert_shows(rig, "web/build");
	assert_shows(rig, "Enter new shell");
	press(rig, "Enter");
	assert_string_equal(focused_job(rig)->sandbox->sandbox.name, "web");
}

TEST(attaching_keeps_the_other_tabs_and_leaves_their_sizes_alone)
{
	struct rig *rig = *state;
	struct fake_job *first = open_session(rig, "a");
	close_tui(rig);
	fake_resize(first, 123, 45);
	open_session(rig, "b");
	assert_shows(rig, " 1:a  2:b ");
	assert_size(first, 123, 45);
	assert_true(close_tui(rig));
	assert_contains(buffer_text(&rig->summary), "Still running: web/a, web/b");
}

TEST(bare_and_read_only_runs_leave_the_layout_alone)
{
	struct rig *rig = *state;
	struct fake_job *kept = open_session(rig, "a");
	close_tui(rig);
	struct job_ref other = ref_of(fake_add_job(rig->local, "web", JOB_SESSION, "b"));
	open_tui(rig, (struct tui_options){.attach = &other, .bare = true});
	close_tui(rig);
	open_tui(rig, (struct tui_options){.attach = &other, .read_only = true});
	close_tui(rig);
	open_tui(rig, (struct tui_options){0});
	assert_ptr_equal(focused_job(rig), kept);
	assert_int_equal(app_workspace(rig->app)->pane_count, 1);
}

TEST(pane_that_never_started_is_left_out)
{
	struct rig *rig = *state;
	struct fake_job *job = open_session(rig, "a");
	rig->local->stalled = true;
	press(rig, "C-] % C-] c");
	kill_tui(rig);
	rig->local->stalled = false;
	open_tui(rig, (struct tui_options){0});
	assert_ptr_equal(focused_job(rig), job);
	assert_int_equal(app_workspace(rig->app)->pane_count, 1);
}

TEST(damaged_or_newer_layout_is_reported_and_never_overwritten)
{
	static const char *const files[] = {
		"{\"version\": 1, \"tabs\": [",
		"{\"version\": 99, \"tabs\": []}",
		"{\"version\": 1, \"tabs\": 3}",
		"{\"version\": 1, \"tabs\": [{\"layout\": {\"rows\": [{}]}}]}",
		("{\"version\": 1, \"tabs\": [{\"layout\": {\"rows\": [{}, {\"kind\": "
	         "\"session\"}]}}]}"),
	};
	struct rig *rig = *state;
	char *path = path_join(rig->folder, layout_name);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		write_file(rig, layout_name, files[i]);
		open_tui(rig, (struct tui_options){0});
		assert_shows(rig, "layout.json");
		press(rig, "C-] %");
		assert_true(close_tui(rig));
		struct buffer after = {0};
		assert_true(file_read(path, 4096, &after, &rig->error));
		assert_string_equal(buffer_text(&after), files[i]);
		buffer_finish(&after);
	}
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCREEN_TEST(tabs_panes_sizes_and_focus_come_back_after_a_kill),
		SCREEN_TEST(restoring_wakes_no_sandbox_and_enter_starts_a_shell),
		SCREEN_TEST(attaching_keeps_the_other_tabs_and_leaves_their_sizes_alone),
		SCREEN_TEST(bare_and_read_only_runs_leave_the_layout_alone),
		SCREEN_TEST(pane_that_never_started_is_left_out),
		SCREEN_TEST(damaged_or_newer_layout_is_reported_and_never_overwritten),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
