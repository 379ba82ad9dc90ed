/*
 * A record is what a job has shown, kept on disk: a description, and segments. A segment is one
 * LZ4 frame of events, and starts with the screen as it then was, so it can be read without those
 * before it. doc/recording.md has the layout. Nothing here does I/O.
 */
#pragma once

#include "proto/job.h"

enum {
	RECORD_VERSION = 1,
	/* For all of a sandbox's records. */
	RECORD_DEFAULT_BUDGET = 256 << 20,
	RECORD_MIN_BUDGET = 1 << 20,
	RECORD_MAX_BUDGET = 1 << 30,

	RECORD_MAX_DESCRIPTION = 256 << 10,
	RECORD_MAX_SEGMENT = 32 << 20,
	RECORD_MAX_SIZE = RECORD_MAX_BUDGET + RECORD_MAX_SEGMENT,
	RECORD_MAX_EVENT = 64 << 10,
	RECORD_EVENT_HEADER = 12,
	RECORD_PART_HEADER = 4,
	RECORD_SIZE_LENGTH = 4,
	RECORD_BEGIN_LENGTH = RECORD_SIZE_LENGTH + 8,
};

/* By their codes in a segment. */
enum record_code {
	RECORD_CODE_BEGIN = 'b',  /* the first: a size, and how much output came before */
	RECORD_CODE_SCREEN = 's', /* these follow it, and paint the screen */
	RECORD_CODE_OUTPUT = 'o',
	RECORD_CODE_STDERR = 'e',
	RECORD_CODE_RESIZE = 'r',
};

/* Each adds events, not yet compressed. Times are since 1970. */
void record_put_begin(struct buffer *events, uint64_t time_ms, int cols, int rows,
                      uint64_t position);
void record_put_bytes(struct buffer *events, uint64_t time_ms, enum record_code code,
                      struct span bytes);
void record_put_resize(struct buffer *events, uint64_t time_ms, int cols, int rows);

/* A record travels as parts, each with its length: the description, then the segments in order. */
void record_put_part(struct buffer *record, struct span part);
/* Of the first `length` bytes, little-endian as all numbers in a record are. */
uint64_t record_number(const char *bytes, size_t length);

/* Adds JSON, and spaces up to a multiple of a disk block. */
void record_describe(struct buffer *description, const struct job *job);
/*
 * Gives a job that has ended, and is `from_record`. ERROR_CORRUPT or, for a newer version,
 * ERROR_UNSUPPORTED; then there is nothing to finish.
 */
bool record_parse_description(struct span description, struct job *job, struct error *error);
