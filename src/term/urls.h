/* The URLs in a terminal: those written out, wrapped or not, and the targets of hyperlinks. */
#pragma once

#include "term/extract.h"

/*
 * Visits, in order, each one that touches the `count` lines from `first`. `url` is borrowed, is
 * printable, and comes from the sandbox: its scheme may be anything.
 */
void urls_each(const struct terminal *terminal, int64_t first, int count,
               void (*visit)(void *context, const char *url, struct range range), void *context);
