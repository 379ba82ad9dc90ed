/* Cuts a stream that arrives in pieces into lines. */
#pragma once

#include "base/buffer.h"

enum stream_result {
	STREAM_ITEM,
	STREAM_NEEDS_MORE,
	STREAM_TOO_LONG, /* past the bound; the stream is of no more use */
};

/* Zero-filled is ready. */
struct line_reader {
	struct buffer line;
	bool handed_out;
};

void line_reader_finish(struct line_reader *reader);

/*
 * Takes bytes off the front of `*input` until a line is whole. The line has no LF or CRLF, and is
 * borrowed until the next call.
 */
enum stream_result line_reader_next(struct line_reader *reader, struct span *input, size_t limit,
                                    struct span *line);
