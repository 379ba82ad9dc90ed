/*
 * The newest part of what a job wrote, with its resizes and times. A position counts bytes and
 * resizes, one each, from the job's start. Memory is touched only as it fills.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	/* A read is never cut shorter than this merely because of where the bytes are stored. */
	BACKLOG_LOOKAHEAD = 4096,
};

enum backlog_kind {
	BACKLOG_OUTPUT,
	BACKLOG_STDERR,
	BACKLOG_RESIZE,
};

/* What holds for a stretch of the backlog. */
struct backlog_label {
	enum backlog_kind kind;
	uint16_t cols, rows; /* for a resize, the new size */
	uint32_t answerer;   /* who is to answer the queries that end here */
	uint64_t time_ms;    /* may be a few milliseconds early */
};

struct backlog;

/* `capacity` is at least BACKLOG_LOOKAHEAD. */
NEVER_NULL struct backlog *backlog_create(size_t capacity, int cols, int rows);
NEVER_NULL struct backlog *backlog_copy(const struct backlog *backlog);
void backlog_destroy(struct backlog *backlog);

void backlog_append(struct backlog *backlog, enum backlog_kind kind, struct span bytes,
                    uint32_t answerer, uint64_t time_ms);
void backlog_resize(struct backlog *backlog, int cols, int rows, uint64_t time_ms);

/* Lowers its capacity, which drops the oldest bytes. Positions stay as they are. */
void backlog_shrink(struct backlog *backlog, size_t capacity);
/* The bytes of memory that it has touched. */
size_t backlog_memory(const struct backlog *backlog);

/* Positions from the tail up to the head are held. The next byte will be at the head. */
uint64_t backlog_tail(const struct backlog *backlog);
uint64_t backlog_head(const struct backlog *backlog);
/* Whether what has come since `position` takes up one of so many parts of its room, or more. */
bool backlog_has_turned(const struct backlog *backlog, uint64_t position, size_t parts);

/* Of a position that is held: its label, and the first position after it that has another. */
struct backlog_label backlog_label_at(const struct backlog *backlog, uint64_t position);
uint64_t backlog_label_end(const struct backlog *backlog, uint64_t position);
/* The size before whatever is at `position`, which may also be the head. */
void backlog_size_at(const struct backlog *backlog, uint64_t position, int *cols, int *rows);
/* Up to `limit` bytes of one kind, borrowed until the next change. Empty at a resize or the head.
 */
struct span backlog_read(const struct backlog *backlog, uint64_t position, size_t limit);
