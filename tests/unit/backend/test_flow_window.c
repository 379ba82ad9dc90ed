#include "backend/wire/flow_window.h"
#include "support/unit.h"

enum {
	ROUND_TRIP_MS = 100,
	RUN_MS = 5000,
};

/*
 * An agent with endless output, on a link that carries `rate` bytes a millisecond. Returns what
 * arrived in the last second.
 */
static uint64_t run_flood(struct flow_window *window, uint64_t rate)
{
	static uint64_t allowed[RUN_MS + ROUND_TRIP_MS];
	uint64_t position = 0, limit = WINDOW_MIN, a_second_ago = 0;
	flow_window_note_round_trip(window, ROUND_TRIP_MS);
	for (uint64_t now = 0; now < RUN_MS; now++) {
		if (now >= ROUND_TRIP_MS && allowed[now] > 0)
			limit = allowed[now];
		if (limit > position)
			position += limit - position < rate ? limit - position : rate;
		bool acknowledges = flow_window_advance(window, position, now);
		allowed[now + ROUND_TRIP_MS] = acknowledges ? position + window->size : 0;
		if (now == RUN_MS - 1000)
			a_second_ago = position;
	}
	return position - a_second_ago;
}

TEST(the_window_opens_until_a_fast_link_is_full)
{
	struct flow_window window = {0};
	assert_true(run_flood(&window, 20000) > 19000 * 1000);
}

TEST(the_window_stays_near_two_round_trips_on_a_slow_link)
{
	struct flow_window window = {0};
	assert_true(run_flood(&window, 1000) > 950 * 1000);
	assert_in_range(window.size, 150 * 1000, 250 * 1000);
}

TEST(a_ping_that_waited_in_a_queue_does_not_widen_the_window)
{
	struct flow_window window = {0};
	flow_window_note_round_trip(&window, 40);
	flow_window_note_round_trip(&window, 900);
	assert_int_equal(window.round_trip_ms, 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_window_opens_until_a_fast_link_is_full),
		cmocka_unit_test(the_window_stays_near_two_round_trips_on_a_slow_link),
		cmocka_unit_test(a_ping_that_waited_in_a_queue_does_not_widen_the_window),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
