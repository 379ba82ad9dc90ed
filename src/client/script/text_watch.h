/*
 * Writes output to a terminal and watches for text on it, however briefly the text is there. The
 * work is done in short steps, and its total is linear in the output.
 */
#pragma once

#include "search/search.h"

/* Set the first two, which are borrowed, and zero-fill the rest. */
struct text_watch {
	struct search *search;
	struct terminal *terminal;

	struct buffer unwritten;
	bool scanning; /* a search through to the terminal's end is under way, and is at `from` */
	struct position from;

	/* A match too long for the quick look at each write needs a scan of its whole line. */
	bool scan_owed;
	int64_t long_row; /* a row of that line */
	size_t bytes_since_scan, cells_in_last_scan;
};

void text_watch_finish(struct text_watch *watch);

/* These three only queue work. The first looks at the screen and, if asked, above it. */
void text_watch_scan(struct text_watch *watch, bool in_history);
void text_watch_write(struct text_watch *watch, struct span bytes);
/* Scans are put off while a long line grows. Call this soon after `scan_owed` is set. */
void text_watch_settle(struct text_watch *watch);

/* Does some of the work. SEARCH_NOT_FOUND means that none is left. */
enum search_result text_watch_step(struct text_watch *watch);
