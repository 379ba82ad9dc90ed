/* Finding text in a terminal, across wrapped lines, in slices short enough not to delay typing. */
#pragma once

#include "base/error.h"
#include "term/extract.h"

enum search_flag {
	SEARCH_REGEX = 1 << 0,      /* see search/pattern.h */
	SEARCH_SMART_CASE = 1 << 1, /* ignore case unless the pattern has a capital */
};

/* A compiled pattern. It belongs to no terminal. */
struct search;

/* Returns NULL, with ERROR_USAGE, for a pattern that is empty or wrong. */
struct search *search_create(const char *pattern, unsigned flags, struct error *error);
void search_destroy(struct search *search);

enum search_result {
	SEARCH_FOUND,
	SEARCH_NOT_FOUND, /* it reached the oldest or the newest line */
	SEARCH_UNFINISHED,
};

/*
 * Looks through about `max_lines` for the nearest match that starts at or after `*from`, or before
 * it if `backward`. When unfinished it moves `*from` on: call again, also after more output.
 */
enum search_result search_next(struct search *search, const struct terminal *terminal,
                               struct position *from, bool backward, int max_lines,
                               struct range *match);

/*
 * Visits, in order, each match that touches the `count` lines from `first`, and returns about how
 * many it has read. In a wrapped line of more than `whole_cells`, it may miss a match that is
 * longer than LOGICAL_LINE_REACH cells: so the caller bounds the time that this takes.
 */
int search_each(struct search *search, const struct terminal *terminal, int64_t first, int count,
                int64_t whole_cells, void (*visit)(void *context, struct range match),
                void *context);
