/*
 * Turns the messages of a terminal's socket, stock or extended, into link events. No I/O.
 *
 * A resume point moves only past what has been handed over, and a stock chunk or a screen is handed
 * over only when it is whole. So wherever a connection is cut, the next one repeats nothing and
 * loses nothing.
 */
#pragma once

#include "backend/link.h"
#include "proto/frame.h"

/* Returns false if the translator must not be touched again. */
typedef bool translator_sink(void *context, const struct link_event *event);

/* Zero-filled, with `sink`, `context` and `resuming` set, is ready. */
struct translator {
	translator_sink *sink;
	void *context;
	bool resuming; /* a resume point was asked for */

	bool ready;
	bool exact;
	bool read_only; /* the server says that it ignores our input */
	bool packed;
	bool live;
	bool gap_pending;
	bool from_stderr;
	uint64_t position; /* on the extended stream */
	char resume[CURSOR_MAX_LENGTH + 1];

	/* The chunk or screen whose bytes are on their way, if `collecting`. */
	bool collecting;
	struct frame header;
	struct buffer payload;
	struct buffer message; /* the start of a packed one */
};

void translator_finish(struct translator *translator);

/* Each returns false once the sink has, which it is taken to do for LINK_CLOSED. */
bool translator_text(struct translator *translator, struct span message);
bool translator_binary(struct translator *translator, struct span piece, bool last);
