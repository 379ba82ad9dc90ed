/*
 * Turns the messages of a terminal's socket, a bridge's or the agent's, into link events. No I/O.
 *
 * A resume point moves only past what has been handed over, and a bridge's chunk or a screen is
 * handed over only when it is whole. So wherever a connection is cut, the next one repeats nothing
 * and loses nothing.
 */
#pragma once

#include "backend/link.h"
#include "proto/frame.h"

/* Returns false if the decoder must not be touched again. */
typedef bool frame_decoder_sink(void *context, const struct link_event *event);

/* Zero-filled, with `sink`, `answered`, `context` and `resuming` set, is ready. */
struct frame_decoder {
	frame_decoder_sink *sink;
	/* Told of each answer to a probe (backend/wire/link_socket.h). Returns as `sink` does. */
	bool (*answered)(void *context, const struct frame *answer);
	void *context;
	bool resuming; /* a resume point was asked for */

	bool ready;
	bool extended;  /* the server speaks the extended stream */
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

void frame_decoder_finish(struct frame_decoder *decoder);

/* Each returns false once the sink has, which it is taken to do for LINK_CLOSED. */
bool frame_decoder_text(struct frame_decoder *decoder, struct span message);
bool frame_decoder_binary(struct frame_decoder *decoder, struct span piece, bool last);
