#include <string.h>

#include "client/attachment/attachment.h"
#include "client/start/start.h"
#include "term/extract.h"
#include "world.h"

static const char cursor_query[] = "\033[6n";
static const char alerts[] = "\a\033]52;c;aGk=\a\033]9;done\a";

struct view {
	struct attachment *attachment;
	struct terminal *terminal;
	struct fake_job *job;
	struct buffer text;
	int alerts;
};

static void on_bell(void *context)
{
	((struct view *)context)->alerts++;
}

static void on_clipboard(void *context, struct span bytes)
{
	on_bell(context);
}

static const struct attachment_callbacks callbacks = {.bell = on_bell, .clipboard = on_clipboard};

static void view_release(void *context)
{
	struct view *view = context;
	attachment_destroy(view->attachment);
	buffer_finish(&view->text);
}

static struct view *open_view_with(struct world *world, struct fake_job *job,
                                   struct attachment_options options)
{
	options.job = ref_of(job);
	options.cols = 100;
	options.rows = 10;
	struct view *view = scope_alloc(world->scope, sizeof(*view));
	scope_on_destroy(world->scope, view_release, view);
	view->job = job;
	view->attachment = attachment_open(world->client, &options, &callbacks, view);
	view->terminal = attachment_terminal(view->attachment);
	loop_settle(world->loop);
	return view;
}

static struct view *open_view(struct world *world, struct fake_job *job, bool read_only)
{
	return open_view_with(world, job, (struct attachment_options){.read_only = read_only});
}

static struct fake_job *session_on(struct fake_backend *fake)
{
	return fake_add_job(fake, "web", JOB_SESSION, "1");
}

/* History and screen. */
static const char *text_of(struct view *view)
{
	const struct terminal *terminal = view->terminal;
	struct range all = {{terminal_first_line(terminal), 0},
	                    {terminal_screen_line(terminal) + terminal_rows(terminal), 0}};
	buffer_truncate(&view->text, 0);
	extract_text(terminal, all, 0, &view->text);
	return buffer_text(&view->text);
}

static void print(struct world *world, struct view *view, const char *text)
{
	fake_print(view->job, text);
	loop_settle(world->loop);
}

static void let_the_replay_pass(struct world *world)
{
	fake_answer_probe(world->bridge, 20);
	loop_advance(world->loop, 200);
}

TEST(a_replay_is_not_answered_and_never_rings_or_copies)
{
	struct world *world = *state;
	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct fake_job *job = session_on(fakes[i]);
		fake_print(job, cursor_query);
		fake_print(job, alerts);
		struct view *view = open_view(world, job, false);
		assert_int_equal(view->alerts, 0);
		assert_int_equal(job->input.length, 0);

		let_the_replay_pass(world);
		print(world, view, alerts);
		assert_int_equal(view->alerts, 2);
	}
}

TEST(a_live_query_is_answered_here_only_where_the_server_does_not)
{
	struct world *world = *state;
	struct view *local = open_view(world, session_on(world->local), false);
	struct view *bridge = open_view(world, session_on(world->bridge), false);
	open_view(world, bridge->job, true);
	let_the_replay_pass(world);
	print(world, local, cursor_query);
	print(world, bridge, cursor_query);
	assert_string_equal(buffer_text(&local->job->input), "");
	assert_string_equal(buffer_text(&bridge->job->input), "\033[1;1R");
}

TEST(a_stall_inside_a_replay_does_not_pass_for_its_end)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->bridge), false);
	loop_advance(world->loop, 10000);
	print(world, view, cursor_query);
	assert_int_equal(view->job->input.length, 0);
}

TEST(a_query_asked_during_an_outage_is_not_answered_late)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->bridge), false);
	let_the_replay_pass(world);
	fake_cut(world->bridge);
	fake_print(view->job, cursor_query);
	loop_advance(world->loop, 1000);
	assert_int_equal(stream_status(attachment_stream(view->attachment))->state, STREAM_LIVE);
	assert_int_equal(view->job->input.length, 0);
}

static void ignore_start(void *context, const struct error *error, const struct job_ref *ref,
                         const struct job *job)
{
}

TEST(a_session_just_started_here_gets_its_first_query_answered_once)
{
	struct world *world = *state;
	struct start_request request = {.sandbox = sandbox_ref_make("prod", "web"), .create = true};
	client_start(world->client, world->scope, &request, ignore_start, NULL);
	loop_settle(world->loop);
	struct fake_job *job = fake_find_job(world->bridge, "web", "1");
	fake_print(job, cursor_query);
	open_view(world, job, false);
	open_view(world, job, false);
	assert_string_equal(buffer_text(&job->input), "\033[1;1R");
}

TEST(the_server_is_told_the_colours)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->local), false);
	attachment_set_colors(view->attachment, &(struct terminal_colors){.background = 0xfdf6e3});
	view->job->colors = NULL;
	fake_cut(world->local);
	loop_advance(world->loop, 1000);
	assert_true(view->job->colors && view->job->colors->background == 0xfdf6e3);
}

TEST(the_config_can_keep_programs_from_the_clipboard)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->local), false);
	client_config(world->client)->clipboard = false;
	print(world, view, "\033]52;c;aGk=\a");
	assert_int_equal(view->alerts, 0);
}

TEST(reported_sizes_apply_in_stream_order)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->local), false);
	fake_print(view->job, "\033[999Cx");
	attachment_resize(view->attachment, 120, 10);
	assert_int_equal(terminal_cols(view->terminal), 100);
	loop_settle(world->loop);
	assert_int_equal(terminal_cols(view->terminal), 120);
	assert_int_equal(strspn(text_of(view), " "), 99);

	fake_resize(view->job, 60, 20);
	loop_settle(world->loop);
	assert_int_equal(terminal_rows(view->terminal), 20);
}

TEST(a_read_only_view_takes_the_session_s_size)
{
	struct world *world = *state;
	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct fake_job *job = session_on(fakes[i]);
		fake_print(job, "\033[999Cx");
		struct view *view = open_view(world, job, true);
		attachment_resize(view->attachment, 40, 5);
		loop_settle(world->loop);
		assert_int_equal(terminal_cols(view->terminal), 80);
		assert_int_equal(strspn(text_of(view), " "), 79);
		assert_int_equal(job->resizes, 0);
	}
}

TEST(a_passive_view_waits_for_enter_where_connecting_could_wake)
{
	struct world *world = *state;
	struct fake_backend *old = fake_backend_create(world->loop, "old", FAKE_0_12);
	client_add_endpoint(world->client, old->backend);
	struct fake_job *job = session_on(old);
	struct view *view =
		open_view_with(world, job, (struct attachment_options){.passive = true});
	struct stream *stream = attachment_stream(view->attachment);
	assert_contains(text_of(view), "press Enter");
	assert_false(stream_send(stream, span_of("x")));
	loop_advance(world->loop, 60000);
	assert_true(stream_status(stream)->waiting);

	stream_send(stream, span_of("\r"));
	loop_settle(world->loop);
	assert_int_equal(stream_status(stream)->state, STREAM_LIVE);
	assert_int_equal(job->input.length, 0);
}

TEST(a_gap_is_a_visible_line_and_ends_a_half_read_sequence)
{
	struct world *world = *state;
	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct view *view = open_view(world, session_on(fakes[i]), false);
		print(world, view, "before\033]0;never ended");
		fake_print(view->job, "lost");
		fake_forget_output(view->job);
		print(world, view, "after");

		const char *mark = strstr(text_of(view), stream_gap_text(STREAM_GAP_LOST));
		assert_non_null(mark);
		assert_contains(mark, "after");
		assert_memory_equal(buffer_text(&view->text), "before\n", 7);
	}
}

TEST(a_lost_sandbox_is_told_below_the_scrollback)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->bridge), false);
	print(world, view, "precious\r\n");
	fake_stop_sandbox(world->bridge, "web");
	loop_advance(world->loop, 60000);
	assert_contains(text_of(view), "precious\n");
	assert_contains(text_of(view), "has stopped");
	assert_int_equal(world->bridge->starts, 0);
}

TEST(a_synchronized_frame_that_never_ends_is_ended)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->local), false);
	print(world, view, "\033[?2026h");
	assert_true(terminal_modes(view->terminal)->synchronized);
	loop_advance(world->loop, 500);
	assert_false(terminal_modes(view->terminal)->synchronized);
}

TEST(a_process_s_lines_start_at_the_left)
{
	struct world *world = *state;
	struct view *view =
		open_view(world, fake_add_job(world->local, "web", JOB_PROCESS, "1"), false);
	print(world, view, "one\ntwo\n");
	assert_contains(text_of(view), "one\ntwo\n");
}

TEST(typing_is_predicted_only_on_a_slow_link_and_never_enters_the_terminal)
{
	struct world *world = *state;
	struct prediction prediction;
	for (unsigned round_trip_ms = 2; round_trip_ms <= 200; round_trip_ms *= 100) {
		struct view *view = open_view(world, session_on(world->bridge), false);
		fake_answer_probe(world->bridge, round_trip_ms);
		print(world, view, "$ ");
		attachment_type(view->attachment, span_of("l"));
		print(world, view, "l");
		attachment_type(view->attachment, span_of("s"));
		assert_int_equal(attachment_prediction(view->attachment, &prediction),
		                 round_trip_ms == 200);
		assert_memory_equal(text_of(view), "$ l\n", 4);
	}
}

TEST(the_last_of_several_frames_in_one_piece_of_output_has_its_own_time)
{
	struct world *world = *state;
	struct view *view = open_view(world, session_on(world->local), false);
	print(world, view, "\033[?2026h");
	loop_advance(world->loop, 400);
	print(world, view, "\033[?2026l\033[?2026ha\033[?2026l\033[?2026hb");
	loop_advance(world->loop, 400);
	print(world, view, "c");
	assert_true(terminal_modes(view->terminal)->synchronized);
	loop_advance(world->loop, 100);
	assert_false(terminal_modes(view->terminal)->synchronized);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_replay_is_not_answered_and_never_rings_or_copies),
		WORLD_TEST(a_live_query_is_answered_here_only_where_the_server_does_not),
		WORLD_TEST(a_stall_inside_a_replay_does_not_pass_for_its_end),
		WORLD_TEST(a_query_asked_during_an_outage_is_not_answered_late),
		WORLD_TEST(a_session_just_started_here_gets_its_first_query_answered_once),
		WORLD_TEST(the_server_is_told_the_colours),
		WORLD_TEST(the_config_can_keep_programs_from_the_clipboard),
		WORLD_TEST(reported_sizes_apply_in_stream_order),
		WORLD_TEST(a_read_only_view_takes_the_session_s_size),
		WORLD_TEST(a_passive_view_waits_for_enter_where_connecting_could_wake),
		WORLD_TEST(a_gap_is_a_visible_line_and_ends_a_half_read_sequence),
		WORLD_TEST(a_lost_sandbox_is_told_below_the_scrollback),
		WORLD_TEST(a_synchronized_frame_that_never_ends_is_ended),
		WORLD_TEST(a_process_s_lines_start_at_the_left),
		WORLD_TEST(typing_is_predicted_only_on_a_slow_link_and_never_enters_the_terminal),
		WORLD_TEST(the_last_of_several_frames_in_one_piece_of_output_has_its_own_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
