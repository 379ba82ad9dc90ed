#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "loop/descriptor.h"
#include "loop/loop.h"
#include "remote/link_window.h"
#include "remote/mux.h"
#include "support/unit.h"

/* One mux, with the test as its peer and as its clients. */
struct mux_rig {
	struct loop *loop;
	struct scope *scope; /* NULL once the mux has ended */
	struct mux *mux;
	int peer;
	struct error error;
};

static void on_ended(void *context, const struct error *error)
{
	struct mux_rig *rig = context;
	rig->error = *error;
	scope_destroy(rig->scope);
	rig->scope = NULL;
}

/* Returns our end, and the other in `theirs`. */
static int make_pair(struct mux_rig *rig, int *theirs)
{
	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	*theirs = ends[1];
	return descriptor_own(loop_scope(rig->loop), ends[0]);
}

static void rig_init(struct mux_rig *rig)
{
	int link;
	*rig = (struct mux_rig){loop_create_manual()};
	rig->peer = make_pair(rig, &link);
	rig->scope = scope_create(loop_scope(rig->loop));
	descriptor_own(rig->scope, link);
	rig->mux =
		mux_create(rig->scope, link, link, &(struct mux_callbacks){.ended = on_ended}, rig);
}

static int open_channel(struct mux_rig *rig)
{
	int carried, client = make_pair(rig, &carried);
	mux_open(rig->mux, carried);
	return client;
}

/* Adds all that the mux has sent to `sent`. */
static void drain(struct mux_rig *rig, struct buffer *sent)
{
	for (ssize_t count = 1; count > 0;) {
		loop_settle(rig->loop);
		count = read(rig->peer, buffer_reserve(sent, 65536), 65536);
		buffer_commit(sent, (size_t)MAX(count, 0));
	}
}

TEST(a_key_goes_ahead_of_a_copy_that_has_filled_the_link)
{
	static const char bulk[32768];
	struct mux_rig rig;
	rig_init(&rig);
	int copy = open_channel(&rig), keys = open_channel(&rig);
	struct buffer sent = {0};
	while (write(copy, bulk, sizeof(bulk)) > 0)
		drain(&rig, &sent);
	assert_in_range(sent.length, 64 * 1024, 300 * 1024);

	buffer_truncate(&sent, 0);
	assert_int_equal(write(keys, "k", 1), 1);
	drain(&rig, &sent);
	assert_int_equal(sent.length, 9);
	assert_memory_equal(sent.data, "\2\0\0\1\0\0\0\2k", 9);
	buffer_finish(&sent);
	loop_destroy(rig.loop);
}

TEST(a_silent_link_is_given_up_within_20_seconds)
{
	struct mux_rig rig;
	rig_init(&rig);
	loop_advance(rig.loop, 13000);
	mux_feed(rig.mux, (struct span){"\7\0\0\0\0\0\0\0", 8});
	loop_advance(rig.loop, 15000);
	assert_non_null(rig.scope);
	loop_advance(rig.loop, 4000);
	assert_int_equal(rig.error.kind, ERROR_NETWORK);
	loop_destroy(rig.loop);
}

TEST(a_peer_that_sends_past_the_window_is_dropped)
{
	static char frame[8 + 65536] = "\2\1\0\0\0\0\0\1";
	struct mux_rig rig;
	rig_init(&rig);
	open_channel(&rig);
	size_t total = 0;
	for (; rig.scope && total < 4 * (size_t)MUX_WINDOW; total += 65536)
		mux_feed(rig.mux, (struct span){frame, sizeof(frame)});
	assert_int_equal(rig.error.kind, ERROR_PROTOCOL);
	assert_true(total > MUX_WINDOW);
	loop_destroy(rig.loop);
}

TEST(random_frames_are_taken_or_refused)
{
	uint64_t seed = 1;
	for (int round = 0; round < 200; round++) {
		struct mux_rig rig;
		rig_init(&rig);
		for (int i = 0; i < 3; i++)
			assert_int_equal(write(open_channel(&rig), "request", 7), 7);
		for (int i = 0; rig.scope && i < 100; i++) {
			char frame[8 + 16] = {(char)(2 + rng_below(&seed, 6))};
			frame[3] = (char)rng_below(&seed, 17);
			frame[7] = (char)rng_below(&seed, 5);
			if (rng_below(&seed, 50) == 0)
				frame[rng_below(&seed, 8)] = (char)rng_next(&seed);
			mux_feed(rig.mux,
			         (struct span){frame, 8 + (frame[0] == 2 ? frame[3] & 15 : 0)});
			loop_settle(rig.loop);
		}
		assert_int_equal(rig.error.kind, rig.scope ? ERROR_NONE : ERROR_PROTOCOL);
		loop_destroy(rig.loop);
	}
}

/* The queue, in ms, that the window settles at on a link of that round trip and rate. */
static uint64_t settled_queue_ms(uint64_t round_trip_ms, uint64_t bytes_per_ms)
{
	struct link_window window;
	link_window_init(&window);
	uint64_t now_ms = 1;
	for (int i = 0; i < 40; i++) {
		link_window_start_measuring(&window, now_ms);
		now_ms += MAX(round_trip_ms, window.in_flight / bytes_per_ms);
		link_window_measured(&window, now_ms);
		window.in_flight = window.size;
		window.was_full = true;
	}
	return window.size / bytes_per_ms - round_trip_ms;
}

TEST(the_window_fills_a_link_and_keeps_its_queue_short)
{
	assert_in_range(settled_queue_ms(100, 10000), 10, 25);
	assert_in_range(settled_queue_ms(1, 10000), 10, 25);
	assert_in_range(settled_queue_ms(100, 1000), 10, 25);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_key_goes_ahead_of_a_copy_that_has_filled_the_link),
		cmocka_unit_test(a_silent_link_is_given_up_within_20_seconds),
		cmocka_unit_test(a_peer_that_sends_past_the_window_is_dropped),
		cmocka_unit_test(random_frames_are_taken_or_refused),
		cmocka_unit_test(the_window_fills_a_link_and_keeps_its_queue_short),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
