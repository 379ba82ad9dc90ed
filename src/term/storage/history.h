/* The lines that have left the screen: packed, numbered, and read at the current width. */
#pragma once

#include "term/model/types.h"
#include "term/storage/block.h"

struct history {
	struct buffer blocks; /* a queue of struct history_block, oldest first */
	int cols;
	int limit;
	int64_t records;
	size_t size;
	int64_t end_line;   /* the number that the next line gets */
	int64_t end_offset; /* the anchor offset at which it starts */
	/*
	 * The rows of so many of the oldest blocks have not been counted since the last resize.
	 * Each has numbers set aside for the most rows that it can take, and moves up to meet the
	 * next block when it is counted.
	 */
	size_t uncounted;

	/* The block that was read last, its rows, and its first line, which is -1 if none was. */
	struct history_block expanded;
	struct buffer expanded_bytes;
	struct block_layout layout;
	int64_t layout_line;
};

void history_init(struct history *history, int cols, int limit);
/* Starts with the same lines as `source`, without copying them. */
void history_init_shared(struct history *history, struct history *source);
void history_finish(struct history *history);
void history_clear(struct history *history);

/* These forget the oldest lines that are over the limit. */
void history_push(struct history *history, const struct line *line);
void history_push_record(struct history *history, const uint8_t *record);
void history_set_limit(struct history *history, int limit);
/* Drops the lines from `number` on. */
void history_truncate(struct history *history, int64_t number);
/* Reflows, and so renumbers. Only the newest rows are counted now, and the rest when needed. */
void history_set_cols(struct history *history, int cols);
/* Counts about a millisecond's worth of those that are left. */
void history_count_slice(struct history *history);

/* `number`, or the oldest line that is held if that is later. It counts rows back to there. */
int64_t history_clamp_line(struct history *history, int64_t number);

/* The line must be held: before `end_line`, and left as it is by history_clamp_line(). */
void history_read(struct history *history, int64_t number, struct line *line);
unsigned history_flags(struct history *history, int64_t number);
struct anchor history_anchor(struct history *history, struct position position);
/* The anchor must lie before `end_offset`. */
struct position history_locate(struct history *history, struct anchor anchor);

/* The anchor for a column of a row whose text starts at `offset`. */
struct anchor anchor_in_row(int64_t offset, int text_length, int col);
