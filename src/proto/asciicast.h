/* asciinema's recordings: written as version 2, and read as version 1, 2 or 3. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "proto/lines.h"

struct cast_header {
	int cols, rows;
	/* Each of these may be 0 or NULL. */
	uint64_t started_ms; /* since 1970 */
	uint64_t duration_ms;
	uint64_t idle_limit_ms; /* only read */
	const char *title;
};

/* By their codes in the file. */
enum cast_kind {
	CAST_OUTPUT = 'o',
	CAST_INPUT = 'i',
	CAST_MARKER = 'm',
	CAST_RESIZE = 'r',
};

struct cast_event {
	enum cast_kind kind;
	uint64_t time_ms; /* from the start; never less than the one before */
	struct span text;
	int cols, rows; /* of a resize, which has no text */
};

/* Zero-filled is ready. It holds back output that ends in the middle of a character. */
struct cast_writer {
	char partial[UTF8_MAX_LENGTH];
	size_t partial_length;
};

/* Each adds one whole line, or nothing. Bytes that are not UTF-8 become U+FFFD. */
void cast_write_header(struct buffer *out, const struct cast_header *header);
void cast_write_event(struct cast_writer *writer, struct buffer *out,
                      const struct cast_event *event);

/* The header comes first, and once. Arguments are borrowed. Sizes are 1 to 1000. */
struct cast_callbacks {
	void (*header)(void *context, const struct cast_header *header);
	void (*event)(void *context, const struct cast_event *event);
};

/* Zero-fill it, and set the first two. */
struct cast_reader {
	const struct cast_callbacks *callbacks;
	void *context;

	struct line_reader lines;
	size_t line_number;
	int version;
	double seconds;
	struct buffer document; /* version 1 is one JSON value, of any number of lines */
};

void cast_reader_finish(struct cast_reader *reader);

/*
 * Takes the file in pieces, and then its end. A failure is ERROR_CORRUPT, ERROR_UNSUPPORTED or
 * ERROR_LIMIT, and names the line. A last line that was cut short is no failure.
 */
bool cast_read(struct cast_reader *reader, struct span bytes, struct error *error);
bool cast_read_end(struct cast_reader *reader, struct error *error);
