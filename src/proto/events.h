/* Server-sent events, and the log events of a process that travel in them. */
#pragma once

#include "proto/frame.h"
#include "proto/lines.h"

enum {
	EVENT_MAX_LENGTH = 4 * 1024 * 1024
};

/* Zero-filled is ready. */
struct event_reader {
	struct line_reader lines;
	struct buffer name;
	struct buffer data;
	bool has_data;
	bool handed_out;
};

/* Borrowed from the reader until its next call. */
struct stream_event {
	const char *name; /* empty without an `event:` line */
	struct span data;
};

void event_reader_finish(struct event_reader *reader);
/* Takes bytes off the front of `*input` until an event is whole. */
enum stream_result event_reader_next(struct event_reader *reader, struct span *input,
                                     struct stream_event *event);

enum log_event_type {
	LOG_UNKNOWN, /* well formed, and from a later release: ignore it */
	LOG_STDOUT,
	LOG_STDERR,
	LOG_TRUNCATED,
	LOG_END,
};

struct log_event {
	enum log_event_type type;
	char cursor[CURSOR_MAX_LENGTH + 1];
	uint64_t time_ms;
	struct span output;
	struct exit_status exit; /* of LOG_END; unknown if the process failed in another way */
};

/* Reads one event's data. `storage` is overwritten, and holds what `output` points to. */
bool log_event_parse(struct span data, struct buffer *storage, struct log_event *event);
/* Adds the whole event, from `data:` to the blank line. */
void log_event_format(struct buffer *out, const struct log_event *event);
