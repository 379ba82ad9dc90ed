#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/stream.h"
#include "client/stream/backoff.h"
#include "world.h"

/* A stream, its job, and all that its owner has heard. */
struct owner {
	struct stream *stream;
	struct fake_job *job;
	struct buffer output; /* with gaps written in */
	unsigned notices;
	int wants_input;
	int delivered;
};

static void on_output(void *context, const struct stream_output *output)
{
	buffer_append_span(&((struct owner *)context)->output, output->bytes);
}

static void on_gap(void *context, enum stream_gap gap)
{
	buffer_append_text(&((struct owner *)context)->output,
	                   gap == STREAM_GAP_LOST ? "<gap>" : "<restart>");
}

static void on_notice(void *context, enum stream_notice notice)
{
	((struct owner *)context)->notices |= 1U << notice;
}

static void on_wants_input(void *context)
{
	((struct owner *)context)->wants_input++;
}

static void on_delivered(void *context)
{
	((struct owner *)context)->delivered++;
}

static const struct stream_callbacks callbacks = {.delivered = on_delivered,
                                                  .output = on_output,
                                                  .gap = on_gap,
                                                  .notice = on_notice,
                                                  .wants_input = on_wants_input};

static void owner_release(void *context)
{
	struct owner *owner = context;
	stream_destroy(owner->stream);
	buffer_finish(&owner->output);
}

static struct owner *open_with(struct world *world, struct fake_backend *fake,
                               struct stream_options options)
{
	struct owner *owner = scope_alloc(world->scope, sizeof(*owner));
	scope_on_destroy(world->scope, owner_release, owner);
	owner->job = fake_add_job(fake, "web", JOB_SESSION, "1");
	options.job = ref_of(owner->job);
	owner->stream = stream_open(world->client, &options, &callbacks, owner);
	loop_advance(world->loop, 1000);
	return owner;
}

static struct owner *open_on(struct world *world, struct fake_backend *fake)
{
	return open_with(world, fake, (struct stream_options){.cols = 100, .rows = 30});
}

static bool type(struct owner *owner, const char *text)
{
	return stream_send(owner->stream, span_of(text));
}

static enum stream_state state_of(const struct owner *owner)
{
	return stream_status(owner->stream)->state;
}

static void go_down(struct world *world, struct fake_backend *fake, enum error_kind kind)
{
	error_set(&fake->failure, kind, "down");
	fake_cut(fake);
	loop_settle(world->loop);
}

static void come_back(struct world *world, struct fake_backend *fake)
{
	fake->failure.kind = ERROR_NONE;
	loop_advance(world->loop, 8000);
}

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

TEST(keys_are_held_for_two_seconds_and_then_refused_for_good)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	go_down(world, world->bridge, ERROR_NETWORK);
	assert_true(type(owner, "a"));
	loop_advance(world->loop, 2000);
	assert_true(type(owner, "b"));
	assert_int_equal(owner->notices, 0);

	loop_advance(world->loop, 1);
	assert_false(type(owner, "c"));
	loop_advance(world->loop, 60000);
	assert_int_equal(owner->notices, 1U << STREAM_INPUT_REFUSED);

	come_back(world, world->bridge);
	assert_true(type(owner, "d"));
	assert_string_equal(buffer_text(&owner->job->input), "abd");
}

TEST(counted_input_arrives_once_whatever_is_lost)
{
	struct world *world = *state;
	struct fake_backend *fake = world->local;
	struct owner *owner = open_on(world, fake);
	struct buffer typed = {0};
	uint64_t seed = 1;
	for (int i = 0; i < 500; i++) {
		char key[8];
		snprintf(key, sizeof(key), "%d,", i);
		fake->withholds_acks = rng_below(&seed, 2);
		fake->loses_input |= rng_below(&seed, 4) == 0;
		assert_true(type(owner, key));
		buffer_append_text(&typed, key);
		loop_advance(world->loop, 1000);
		if (rng_below(&seed, 3) == 0 || i == 499) {
			fake->loses_input = false;
			fake_cut(fake);
			loop_advance(world->loop, 1000);
		}
	}
	assert_string_equal(buffer_text(&owner->job->input), buffer_text(&typed));
	assert_int_equal(owner->notices, 0);
	buffer_finish(&typed);
}

TEST(uncounted_input_is_never_sent_again_and_the_doubt_is_told)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	type(owner, "rm x\r");
	fake_cut(world->bridge);
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&owner->job->input), "rm x\r");
	assert_int_equal(owner->notices, 1U << STREAM_INPUT_MAYBE_LOST);
}

TEST(a_reply_casts_no_doubt_and_is_not_held)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	stream_reply(owner->stream, span_of("now"));
	go_down(world, world->bridge, ERROR_NETWORK);
	stream_reply(owner->stream, span_of("late"));
	come_back(world, world->bridge);
	assert_string_equal(buffer_text(&owner->job->input), "now");
	assert_int_equal(owner->notices, 0);
}

TEST(only_a_ping_sent_after_the_input_removes_the_doubt)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	for (unsigned round_trip_ms = 20; round_trip_ms <= 2000; round_trip_ms *= 100) {
		type(owner, "ls\r");
		loop_advance(world->loop, 1000);
		fake_answer_ping(world->bridge, round_trip_ms);
		loop_settle(world->loop);
		assert_int_equal(stream_status(owner->stream)->round_trip_ms, round_trip_ms);
		fake_cut(world->bridge);
		loop_settle(world->loop);
		assert_int_equal(owner->notices != 0, round_trip_ms > 1000);
	}
}

TEST(delivery_is_proved_by_an_acknowledgement_or_a_ping)
{
	struct world *world = *state;
	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct owner *owner = open_on(world, fakes[i]);
		fakes[i]->withholds_acks = true;
		type(owner, "make\r");
		stream_await_delivery(owner->stream);
		loop_advance(world->loop, 100);
		assert_int_equal(owner->delivered, 0);
		assert_int_equal(fakes[i]->pings, fakes[i] == world->bridge);

		fakes[i]->withholds_acks = false;
		fake_answer_ping(fakes[i], 20);
		loop_settle(world->loop);
		assert_int_equal(owner->delivered, 1);
	}
}

TEST(a_pause_in_typing_brings_one_ping_to_settle_the_doubt)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	for (int i = 0; i < 10; i++) {
		type(owner, "x");
		loop_advance(world->loop, 100);
	}
	loop_advance(world->loop, 150);
	fake_answer_ping(world->bridge, 20);
	loop_advance(world->loop, 60000);
	assert_int_equal(world->bridge->pings, 1);
}

TEST(input_that_may_have_been_lost_is_not_called_delivered)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	type(owner, "make\r");
	stream_await_delivery(owner->stream);
	fake_cut(world->bridge);
	loop_advance(world->loop, 1000);
	assert_int_equal(owner->delivered, 0);
}

TEST(it_has_caught_up_when_the_replay_is_over)
{
	struct world *world = *state;
	assert_true(stream_status(open_on(world, world->local)->stream)->caught_up);

	struct owner *owner = open_on(world, world->bridge);
	fake_print(owner->job, "old");
	fake_answer_ping(world->bridge, 20);
	loop_advance(world->loop, 149);
	assert_false(stream_status(owner->stream)->caught_up);
	loop_advance(world->loop, 1);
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

TEST(a_large_paste_is_paced_and_arrives_whole)
{
	struct world *world = *state;
	size_t size = 10 << 20;
	char *paste = scope_alloc(world->scope, size);
	for (size_t i = 0; i < size; i += 251)
		paste[i] = (char)(i >> 8);

	struct fake_backend *fakes[] = {world->local, world->bridge};
	for (size_t i = 0; i < COUNT_OF(fakes); i++) {
		struct owner *owner = open_on(world, fakes[i]);
		assert_true(stream_send(owner->stream, (struct span){paste, size}));
		assert_in_range(owner->job->input.length, 1, LINK_INPUT_WINDOW);
		assert_false(stream_wants_input(owner->stream));

		loop_settle(world->loop);
		assert_int_equal(owner->job->input.length, size);
		assert_true(memcmp(owner->job->input.data, paste, size) == 0);
		assert_int_equal(stream_pending_input(owner->stream), 0);
		assert_int_equal(owner->wants_input, 2);
	}
}

TEST(the_end_of_a_process_s_input_follows_the_input_over_a_drop)
{
	struct world *world = *state;
	struct fake_job *job = fake_add_job(world->local, "web", JOB_PROCESS, "cat");
	struct owner owner = {0};
	owner.stream = stream_open(world->client, &(struct stream_options){.job = ref_of(job)},
	                           &callbacks, &owner);
	loop_advance(world->loop, 1000);
	world->local->loses_input = true;
	type(&owner, "all");
	stream_end_input(owner.stream);
	assert_false(type(&owner, "more"));

	world->local->loses_input = false;
	fake_cut(world->local);
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&job->input), "all");
	assert_int_equal(job->input_ends, 1);
	owner_release(&owner);
}

TEST(input_past_the_bound_is_refused_whole)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->local);
	size_t size = (64 << 20) + 1;
	char *paste = xcalloc(size, 1);
	assert_false(stream_send(owner->stream, (struct span){paste, size}));
	free(paste);
	loop_settle(world->loop);
	assert_int_equal(owner->job->input.length, 0);
	assert_int_equal(owner->notices, 1U << STREAM_INPUT_OVERFLOW);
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

TEST(held_keys_that_can_never_arrive_are_reported)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->local);
	go_down(world, world->local, ERROR_NETWORK);
	type(owner, "make\r");
	fake_stop_sandbox(world->local, "web");
	come_back(world, world->local);
	assert_int_equal(owner->notices, 1U << STREAM_INPUT_UNDELIVERED);
	assert_int_equal(world->local->starts, 0);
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
		WORLD_TEST(keys_are_held_for_two_seconds_and_then_refused_for_good),
		WORLD_TEST(counted_input_arrives_once_whatever_is_lost),
		WORLD_TEST(uncounted_input_is_never_sent_again_and_the_doubt_is_told),
		WORLD_TEST(a_reply_casts_no_doubt_and_is_not_held),
		WORLD_TEST(only_a_ping_sent_after_the_input_removes_the_doubt),
		WORLD_TEST(delivery_is_proved_by_an_acknowledgement_or_a_ping),
		WORLD_TEST(a_pause_in_typing_brings_one_ping_to_settle_the_doubt),
		WORLD_TEST(input_that_may_have_been_lost_is_not_called_delivered),
		WORLD_TEST(it_has_caught_up_when_the_replay_is_over),
		WORLD_TEST(a_first_attempt_can_be_the_only_one),
		WORLD_TEST(a_large_paste_is_paced_and_arrives_whole),
		WORLD_TEST(the_end_of_a_process_s_input_follows_the_input_over_a_drop),
		WORLD_TEST(input_past_the_bound_is_refused_whole),
		WORLD_TEST(a_gap_is_marked_and_the_program_nudged_to_repaint),
		WORLD_TEST(a_refused_cursor_starts_over_and_says_so),
		WORLD_TEST(each_final_refusal_ends_the_retries_in_its_own_state),
		WORLD_TEST(held_keys_that_can_never_arrive_are_reported),
		WORLD_TEST(an_exit_during_an_outage_comes_after_the_last_output),
		WORLD_TEST(the_last_typist_sets_the_size_and_a_mere_reconnect_does_not),
		WORLD_TEST(where_sizes_are_not_reported_typing_takes_the_size_back),
		WORLD_TEST(read_only_sends_nothing_at_all),
		WORLD_TEST(a_pause_outlasts_a_reconnect),
		WORLD_TEST(it_may_be_destroyed_from_a_callback),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
