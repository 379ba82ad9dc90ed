#include "backend/wire/flow_window.h"

enum {
	/* On loopback, the time that either side waits for a processor counts for more. */
	ROUND_TRIP_FLOOR_MS = 5,
	/* The agent may use a smaller window than ours, and must still hear from us in time. */
	ACKNOWLEDGE_AT_LEAST_EVERY = 128 * 1024,
};

void flow_window_note_round_trip(struct flow_window *window, uint64_t milliseconds)
{
	if (milliseconds < ROUND_TRIP_FLOOR_MS)
		milliseconds = ROUND_TRIP_FLOOR_MS;
	if (window->round_trip_ms == 0 || milliseconds < window->round_trip_ms)
		window->round_trip_ms = milliseconds;
}

static void begin_sample(struct flow_window *window, uint64_t position, uint64_t now_ms)
{
	window->sample_position = position;
	window->sample_start_ms = now_ms;
}

static void resize(struct flow_window *window, uint64_t position, uint64_t now_ms)
{
	uint64_t round_trip_ms =
		window->round_trip_ms ? window->round_trip_ms : ROUND_TRIP_FLOOR_MS;
	uint64_t elapsed_ms = now_ms - window->sample_start_ms;
	if (elapsed_ms < round_trip_ms)
		return;
	double size = 2.0 * (double)(position - window->sample_position) * (double)round_trip_ms /
	              (double)elapsed_ms;
	/* One slow sample is more often a busy machine than a slower link. */
	if (size < 0.875 * (double)window->size)
		size = 0.875 * (double)window->size;
	window->size = size < WINDOW_MIN   ? WINDOW_MIN
	               : size > WINDOW_MAX ? WINDOW_MAX
	                                   : (uint64_t)size;
	begin_sample(window, position, now_ms);
}

bool flow_window_advance(struct flow_window *window, uint64_t position, uint64_t now_ms)
{
	if (window->size == 0 || position < window->acknowledged) {
		window->size = WINDOW_MIN;
		begin_sample(window, position, now_ms);
	} else {
		uint64_t behind = position - window->acknowledged;
		if (behind < window->size / 4 && behind < ACKNOWLEDGE_AT_LEAST_EVERY)
			return false;
		resize(window, position, now_ms);
	}
	window->acknowledged = position;
	return true;
}
