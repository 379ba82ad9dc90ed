/*
 * Reads a record (record/format.h) event by event, in bounded memory. Any bytes are safe to give
 * it: a segment is read up to where it is cut short or damaged, and the rest of it is a gap.
 */
#pragma once

#include "record/format.h"
#include "term/terminal.h"

enum record_event_kind {
	/* The first event, and the first after each gap: a new screen, of `cols` by `rows`. */
	RECORD_START,
	RECORD_OUTPUT, /* `bytes`, at most RECORD_MAX_EVENT, and `is_stderr` */
	RECORD_RESIZE, /* `cols` and `rows` */
};

struct record_event {
	enum record_event_kind kind;
	uint64_t time_ms;  /* since 1970; never less than the one before */
	struct span bytes; /* borrowed until the next read */
	bool is_stderr;
	int cols, rows;   /* 1 to JOB_MAX_SIZE */
	uint64_t missing; /* of a start: the bytes of output that are left out before it */
};

struct record_reader;

/* `record` is borrowed for its life. Returns NULL if the description cannot be read. */
struct record_reader *record_reader_create(struct span record, struct error *error);
/* Accepts NULL. */
void record_reader_destroy(struct record_reader *reader);
const struct job *record_reader_job(const struct record_reader *reader);
/* Returns false at the end. */
bool record_reader_next(struct record_reader *reader, struct record_event *event);

struct record_gap_text {
	char text[64];
};

/* How a gap is marked, wherever it is shown. */
struct record_gap_text record_gap_text(uint64_t missing);
/* Shows an event of this reader on a terminal. A gap becomes a notice in its history. */
void record_reader_show(const struct record_reader *reader, const struct record_event *event,
                        struct terminal *terminal);
