/* What becomes of a stream's input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "owner.h"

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

TEST(only_the_server_s_own_word_removes_the_doubt)
{
	struct world *world = *state;
	struct owner *owner = open_on(world, world->bridge);
	for (int never_confirms = 0; never_confirms <= 1; never_confirms++) {
		world->bridge->never_confirms = never_confirms;
		type(owner, "ls\r");
		stream_await_delivery(owner->stream);
		loop_advance(world->loop, 1000);
		assert_int_equal(stream_pending_input(owner->stream), 0);
		fake_cut(world->bridge);
		loop_settle(world->loop);
		assert_int_equal(owner->notices != 0, never_confirms);
		assert_int_equal(owner->delivered, 1);
	}
}

TEST(delivery_is_proved_by_an_acknowledgement)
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

		fakes[i]->withholds_acks = false;
		fake_answer_probe(fakes[i], 20);
		loop_settle(world->loop);
		assert_int_equal(owner->delivered, 1);
	}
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
	struct owner *owner = open_job(world, job, (struct stream_options){0});
	world->local->loses_input = true;
	type(owner, "all");
	stream_end_input(owner->stream);
	assert_false(type(owner, "more"));

	world->local->loses_input = false;
	fake_cut(world->local);
	loop_settle(world->loop);
	assert_string_equal(buffer_text(&job->input), "all");
	assert_int_equal(job->input_ends, 1);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(keys_are_held_for_two_seconds_and_then_refused_for_good),
		WORLD_TEST(counted_input_arrives_once_whatever_is_lost),
		WORLD_TEST(uncounted_input_is_never_sent_again_and_the_doubt_is_told),
		WORLD_TEST(a_reply_casts_no_doubt_and_is_not_held),
		WORLD_TEST(only_the_server_s_own_word_removes_the_doubt),
		WORLD_TEST(delivery_is_proved_by_an_acknowledgement),
		WORLD_TEST(input_that_may_have_been_lost_is_not_called_delivered),
		WORLD_TEST(a_large_paste_is_paced_and_arrives_whole),
		WORLD_TEST(the_end_of_a_process_s_input_follows_the_input_over_a_drop),
		WORLD_TEST(input_past_the_bound_is_refused_whole),
		WORLD_TEST(held_keys_that_can_never_arrive_are_reported),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
