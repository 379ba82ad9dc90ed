/*
 * How far the agent may run ahead of us: twice what the link carries in a round trip. While the
 * window is the limit this doubles it, and once the link is, little queues up before a Ctrl-C.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	WINDOW_MIN = 64 * 1024,
	WINDOW_MAX = 16 * 1024 * 1024,
};

/* Zero-filled is ready. */
struct flow_window {
	uint64_t size;
	uint64_t round_trip_ms; /* the shortest seen, which has no queueing in it */
	uint64_t acknowledged;
	uint64_t sample_position;
	uint64_t sample_start_ms;
};

void flow_window_note_round_trip(struct flow_window *window, uint64_t milliseconds);
/* Whether to acknowledge `position`, with `window->size`, now. True the first time. */
bool flow_window_advance(struct flow_window *window, uint64_t position, uint64_t now_ms);
