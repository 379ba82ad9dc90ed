/*
 * Finds the moments at which text appeared, also text that was erased or scrolled past since. It
 * replays a timeline chapter by chapter, newest first, in steps short enough not to delay typing.
 */
#pragma once

#include "client/rewind/timeline.h"
#include "search/search.h"

struct past_search;

struct past_hit {
	struct moment moment;
	int64_t time_ms;
	int row;        /* from the top of the screen then; negative if it had scrolled off */
	char text[200]; /* the line that it is in, printable */
};

/* Holds the timeline, which must not be empty. `search` is borrowed for its life. */
NEVER_NULL struct past_search *past_search_create(struct timeline *timeline, struct search *search);
void past_search_destroy(struct past_search *past);

/* Returns false when it has reached the start. If that then moves back, it can go on. */
bool past_search_step(struct past_search *past,
                      void (*found)(void *context, const struct past_hit *hit), void *context);
