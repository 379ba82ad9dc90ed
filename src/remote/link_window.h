/*
 * How much bulk data may be on its way over a link: what it carries in one round trip, and a little
 * more. Any more would only wait in a queue, in front of the next key.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct link_window {
	uint64_t size;
	uint64_t in_flight; /* the owner counts these bytes up and down */
	bool was_full;      /* the owner's to set; since the last measurement */

	uint64_t shortest_ms;   /* round trip with no queue */
	uint64_t ping_sent_ms;  /* 0 unless a measurement is under way */
	uint64_t ahead_of_ping; /* what was in flight then */
};

void link_window_init(struct link_window *window);
uint64_t link_window_room(const struct link_window *window);

/* Whether to send a ping now: not while another is unanswered. */
bool link_window_start_measuring(struct link_window *window, uint64_t now_ms);
/* The answer has come. */
void link_window_measured(struct link_window *window, uint64_t now_ms);
