/*
 * A search for a regular expression in one wrapped line that is too long to take in one step. The
 * line is read in slices and then matched on a thread, so a match may have any length.
 */
#pragma once

#include "search/pattern.h"
#include "term/extract.h"

struct long_search;

/* Searches the wrapped line that `row` is part of, from `from` as search_next does. */
NEVER_NULL struct long_search *long_search_create(struct pattern *pattern, int64_t row,
                                                  struct position from, bool backward);
/* Does not wait for the thread. */
void long_search_destroy(struct long_search *search);

/* Reads up to `max_rows` more, or waits a millisecond for the thread. True once it has ended. */
bool long_search_step(struct long_search *search, const struct terminal *terminal, int max_rows);
/* Visits each match in the wrapped line that starts at `row`, at once and on this thread. */
void long_search_each(struct pattern *pattern, const struct terminal *terminal, int64_t row,
                      void (*visit)(void *context, struct range match), void *context);
/* Whether it found a match. `range` is that match, or else the rows that were searched. */
bool long_search_result(struct long_search *search, const struct terminal *terminal,
                        struct range *range);
