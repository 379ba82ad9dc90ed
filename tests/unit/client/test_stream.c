/* A stream's links, output and sizes. */
#include "client/stream/backoff.h"
#include "owner.h"

TEST(the_first_retry_is_at_once_and_resumes_exactly)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	fake_print(owner->job, "one ");
	loop_settle(world->loop);
	fake_cut(world->bridge);
	fake_print(owner->job, "two");
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&owner->output), "one two");
	assert_int_equal(owner->notices, 0);
}

TEST(retries_slow_down_and_never_stop)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	go_down(world, world->bridge, ERROR_NETWORK);
	loop_advance(world->loop, 3600 * 1000);
	assert_int_equal(state_of(owner), STREAM_RETRYING);
	assert_in_range(stream_status(owner->stream)->attempts, 3600 / 8, 3600 / 4 + 6);

	world->bridge->failure.kind = ERROR_NONE;
	stream_retry_now(owner->stream);
	loop_settle(world->loop);
	assert_int_equal(state_of(owner), STREAM_LIVE);
}

TEST(delays_double_with_jitter)
{
	bool varies = false;
	for (int i = 0; i < 100; i++) {
		assert_in_range(backoff_delay_ms(1), 125, 250);
		assert_in_range(backoff_delay_ms(3), 500, 1000);
		assert_in_range(backoff_delay_ms(UINT32_MAX), 4000, 8000);
		uint64_t first = backoff_delay_ms(6);
		varies |= first != backoff_delay_ms(6);
	}
	assert_true(varies);
}

TEST(a_link_that_drops_as_soon_as_it_opens_is_backed_off_too)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	for (int i = 0; i < 2; i++) {
		fake_cut(world->bridge);
		loop_settle(world->loop);
	}
	assert_int_equal(state_of(owner), STREAM_RETRYING);
}

TEST(a_short_link_that_carried_input_is_retried_at_once)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->local);
	for (int i = 0; i < 5; i++) {
		type(owner, "more of a paste");
		loop_settle(world->loop);
		fake_cut(world->local);
		loop_settle(world->loop);
		assert_int_equal(state_of(owner), STREAM_LIVE);
	}
}

TEST(it_has_caught_up_when_the_replay_is_over)
{
	struct world *world = *state;
	assert_true(stream_status(open_on(world, world->local)->stream)->caught_up);

	struct owner *owner = open_on(world, world->bridge);
	fake_print(owner->job, "old");
	loop_advance(world->loop, 60000);
	assert_false(stream_status(owner->stream)->caught_up);
	fake_answer_probe(world->bridge, 20);
	loop_settle(world->loop);
	assert_true(stream_status(owner->stream)->caught_up);
}

TEST(a_first_attempt_can_be_the_only_one)
{
	struct world *world = *state;
	error_set(&world->bridge->failure, ERROR_NETWORK, "no such host");
	struct owner *owner =
		open_with(world, world->bridge, (struct stream_options){.must_connect = true});
	assert_int_equal(state_of(owner), STREAM_FAILED);
}

TEST(it_gives_up_on_an_endpoint_that_never_answers_only_if_asked_to)
{
	struct world *world = *state;
	struct stream_options options = {.give_up_ms = 5000};
	struct owner *hasty = open_with(world, world->bridge, options);
	struct owner *patient = open_with(world, world->bridge, (struct stream_options){0});
	loop_advance(world->loop, 60000);
	assert_int_equal(state_of(hasty), STREAM_LIVE);

	world->bridge->stalled = true;
	fake_cut(world->bridge);
	struct owner *late = open_with(world, world->bridge, options);
	loop_advance(world->loop, 5000);
	assert_int_equal(state_of(hasty), STREAM_FAILED);
	assert_int_equal(stream_status(late->stream)->error.kind, ERROR_TIMEOUT);
	assert_int_equal(state_of(patient), STREAM_RETRYING);
}

TEST(a_gap_is_marked_and_the_program_nudged_to_repaint)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	fake_print(owner->job, "seen");
	loop_settle(world->loop);
	fake_print(owner->job, "lost");
	fake_forget_output(owner->job);
	fake_print(owner->job, "kept");
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&owner->output), "seen<gap>kept");
	assert_int_equal(owner->job->job.rows, 29);

	/* Even a drop in the middle leaves the size right. */
	go_down(world, world->bridge, ERROR_NETWORK);
	come_back(world, world->bridge);
	assert_int_equal(owner->job->job.rows, 30);
}

TEST(a_refused_cursor_starts_over_and_says_so)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	fake_print(owner->job, "all");
	loop_settle(world->loop);
	world->bridge->refuses_resume = true;
	fake_cut(world->bridge);
	loop_advance(world->loop, 1000);
	assert_string_equal(buffer_text(&owner->output), "all<restart>all");
}

TEST(each_final_refusal_ends_the_retries_in_its_own_state)
{
	static const struct {
		enum error_kind kind;
		enum stream_state state;
	} cases[] = {
		{ERROR_DENIED, STREAM_DENIED},
		{ERROR_NOT_FOUND, STREAM_GONE},
		{ERROR_STOPPED, STREAM_LOST},
	};
	struct world *world = *state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct owner *owner = open_on(world, world->bridge);
		go_down(world, world->bridge, cases[i].kind);
		unsigned requests = world->bridge->requests;
		come_back(world, world->bridge);
		assert_int_equal(world->bridge->requests, requests);
		assert_int_equal(state_of(owner), cases[i].state);
		assert_string_equal(stream_status(owner->stream)->error.cause, "down");
		assert_false(type(owner, "x"));
	}
}

TEST(an_exit_during_an_outage_comes_after_the_last_output)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->local);
	go_down(world, world->local, ERROR_NETWORK);
	fake_print(owner->job, "bye");
	fake_exit(owner->job, 7);
	come_back(world, world->local);
	assert_string_equal(buffer_text(&owner->output), "bye");
	assert_int_equal(state_of(owner), STREAM_EXITED);
	assert_int_equal(stream_status(owner->stream)->exit.code, 7);
}

TEST(the_last_typist_sets_the_size_and_a_mere_reconnect_does_not)
{
	struct world *world = *state;
	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct owner *owner = open_on(world, fakes[i]);
		assert_int_equal(owner->job->job.cols, 100);
		fake_resize(owner->job, 60, 20);
		fake_cut(fakes[i]);
		loop_settle(world->loop);
		assert_int_equal(owner->job->job.cols, 60);
		type(owner, "x");
		assert_int_equal(owner->job->job.cols, 100);
	}
}

TEST(where_sizes_are_not_reported_typing_takes_the_size_back)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	fake_resize(owner->job, 60, 20);
	type(owner, "a");
	type(owner, "b");
	assert_int_equal(owner->job->job.cols, 100);
	assert_int_equal(owner->job->resizes, 2);
}

TEST(read_only_sends_nothing_at_all)
{
	struct world *world = *state;
	struct stream_options options = {.read_only = true, .cols = 100, .rows = 30};
	struct owner *owner = open_with(world, world->bridge, options);
	assert_false(type(owner, "x"));
	stream_resize(owner->stream, 50, 10);
	fake_print(owner->job, "lost");
	fake_forget_output(owner->job);
	loop_advance(world->loop, 1000);
	assert_string_equal(buffer_text(&owner->output), "<gap>");
	assert_int_equal(owner->job->input.length, 0);
	assert_int_equal(owner->job->resizes, 0);
}

TEST(a_pause_outlasts_a_reconnect)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->local);
	stream_pause(owner->stream, true);
	fake_print(owner->job, "later");
	fake_cut(world->local);
	loop_advance(world->loop, 1000);
	assert_int_equal(owner->output.length, 0);
	stream_pause(owner->stream, false);
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&owner->output), "later");
}

static void destroy_on_notice(void *context, enum stream_notice notice)
{
	struct owner *owner = context;
	stream_destroy(owner->stream);
	owner->stream = NULL;
}

static void fail_if_destroyed(void *context, const struct stream_status *status)
{
	assert_non_null(((struct owner *)context)->stream);
}

TEST(it_may_be_destroyed_from_a_callback)
{
	static const struct stream_callbacks destroying = {.notice = destroy_on_notice,
	                                                   .status = fail_if_destroyed};
	struct world *world = *state;
	struct stream_options options = {
		.job = ref_of(fake_add_job(world->bridge, "web", JOB_SESSION, "1"))};
	struct owner owner = {0};
	owner.stream = stream_open(world->client, &options, &destroying, &owner);
	world->bridge->withholds_acks = true;
	type(&owner, "x");
	loop_settle(world->loop);
	fake_cut(world->bridge);
	loop_advance(world->loop, 10000);
	assert_null(owner.stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(the_first_retry_is_at_once_and_resumes_exactly),
		WORLD_TEST(retries_slow_down_and_never_stop),
		WORLD_TEST(delays_double_with_jitter),
		WORLD_TEST(a_link_that_drops_as_soon_as_it_opens_is_backed_off_too),
		WORLD_TEST(a_short_link_that_carried_input_is_retried_at_once),
		WORLD_TEST(it_has_caught_up_when_the_replay_is_over),
		WORLD_TEST(a_first_attempt_can_be_the_only_one),
		WORLD_TEST(it_gives_up_on_an_endpoint_that_never_answers_only_if_asked_to),
		WORLD_TEST(a_gap_is_marked_and_the_program_nudged_to_repaint),
		WORLD_TEST(a_refused_cursor_starts_over_and_says_so),
		WORLD_TEST(each_final_refusal_ends_the_retries_in_its_own_state),
		WORLD_TEST(an_exit_during_an_outage_comes_after_the_last_output),
		WORLD_TEST(the_last_typist_sets_the_size_and_a_mere_reconnect_does_not),
		WORLD_TEST(where_sizes_are_not_reported_typing_takes_the_size_back),
		WORLD_TEST(read_only_sends_nothing_at_all),
		WORLD_TEST(a_pause_outlasts_a_reconnect),
		WORLD_TEST(it_may_be_destroyed_from_a_callback),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
