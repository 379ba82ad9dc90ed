/*
 * All that a terminal has shown, by time. It is kept in chapters, each a snapshot and the output
 * that followed, so that any moment is rebuilt from one chapter. The oldest go first when it is
 * full. Read it with client/rewind/player.h. Times are milliseconds from any start.
 */
#pragma once

#include "term/terminal.h"

struct timeline;

/* Just after one piece of output. It stays the same moment as the timeline grows at either end. */
struct moment {
	int64_t chapter;
	uint32_t offset;
};

/* Negative, zero or positive, as `left` comes before, at or after `right`. */
int moment_compare(struct moment left, struct moment right);

/* Keeps about `limit` bytes; with 0, nothing. It lasts until the last of its holders lets go. */
NEVER_NULL struct timeline *timeline_create(size_t limit);
NEVER_NULL struct timeline *timeline_hold(struct timeline *timeline);
void timeline_release(struct timeline *timeline);

/* Why a chapter begins. */
enum chapter_cause {
	CHAPTER_FULL,
	CHAPTER_RESIZE,
	CHAPTER_BREAK, /* the screen does not follow from the output before it */
};

enum {
	TIMELINE_PIECE_SIZE = 64 << 10
};

/*
 * The timeline never changes a terminal. Call the first before writing a piece of output to it,
 * since a chapter may begin there, and the second afterwards. A piece is at most
 * TIMELINE_PIECE_SIZE.
 */
void timeline_prepare(struct timeline *timeline, const struct terminal *terminal, int64_t time_ms);
void timeline_add_output(struct timeline *timeline, const struct terminal *terminal,
                         struct span bytes, int64_t time_ms);
/* Call after changing the terminal in any other way. */
void timeline_begin_chapter(struct timeline *timeline, const struct terminal *terminal,
                            enum chapter_cause cause, int64_t time_ms);
void timeline_mark(struct timeline *timeline, const struct terminal *terminal, const char *label,
                   int64_t time_ms);

/* Compresses a little of what is finished, in about a millisecond. */
void timeline_compress_some(struct timeline *timeline);
bool timeline_can_compress(const struct timeline *timeline);

/* Moves all of `earlier` that has room to the front, with `shift_ms` added to its times. */
void timeline_prepend(struct timeline *timeline, struct timeline *earlier, int64_t shift_ms);

bool timeline_is_empty(const struct timeline *timeline);
size_t timeline_size(const struct timeline *timeline);
/* Whether its start has had to make room. */
bool timeline_is_trimmed(const struct timeline *timeline);
/* The rest are of one that is not empty. */
int64_t timeline_start_ms(const struct timeline *timeline);
int64_t timeline_end_ms(const struct timeline *timeline);
struct moment timeline_start(const struct timeline *timeline);
struct moment timeline_end(const struct timeline *timeline);
