#include "remote/link_window.h"

#include <sys/param.h>

enum {
	QUEUE_MS = 20,
	SMALLEST_WINDOW = 64 * 1024,
	FIRST_WINDOW = 256 * 1024,
	LARGEST_WINDOW = 4 * 1024 * 1024,
	/* So little makes no queue. */
	IDLE_BYTES = 16 * 1024,
};

void link_window_init(struct link_window *window)
{
	*window = (struct link_window){.size = FIRST_WINDOW, .shortest_ms = UINT32_MAX};
}

uint64_t link_window_room(const struct link_window *window)
{
	return window->size - MIN(window->size, window->in_flight);
}

bool link_window_start_measuring(struct link_window *window, uint64_t now_ms)
{
	if (window->ping_sent_ms)
		return false;
	window->ping_sent_ms = now_ms;
	window->ahead_of_ping = window->in_flight;
	return true;
}

void link_window_measured(struct link_window *window, uint64_t now_ms)
{
	if (!window->ping_sent_ms)
		return;
	uint64_t round_trip_ms = MAX(now_ms - window->ping_sent_ms, 1);
	/* An idle link's figure may raise it too, a step at a time, since routes change. */
	uint64_t allowed_ms = window->shortest_ms + (window->ahead_of_ping <= IDLE_BYTES);
	window->shortest_ms = MIN(allowed_ms, round_trip_ms);
	if (window->was_full && window->ahead_of_ping >= window->size / 2) {
		uint64_t fitting =
			window->ahead_of_ping * (window->shortest_ms + QUEUE_MS) / round_trip_ms;
		window->size =
			MAX(MIN(fitting, MIN(2 * window->size, LARGEST_WINDOW)), SMALLEST_WINDOW);
	}
	window->ping_sent_ms = 0;
	window->was_full = false;
}
