/* How a timeline is stored, and reading it entry by entry. For use within src/client/rewind. */
#pragma once

#include "client/rewind/timeline.h"

enum entry_kind {
	ENTRY_SNAPSHOT, /* the first of each chapter */
	ENTRY_OUTPUT,
	ENTRY_MARKER,
};

struct chapter {
	enum chapter_cause cause;
	int cols, rows;
	int64_t start_ms, end_ms;
	uint32_t snapshot_end; /* the offset of its first moment */
	uint32_t size;         /* before compression */
	struct buffer bytes;
	bool compressed;
	bool has_no_landmark; /* known once it is compressed, so that a jump need not unpack it */
};

void chapter_add(struct chapter *chapter, enum entry_kind kind, struct span text, bool half_drawn,
                 int64_t time_ms);
void chapter_compress(struct chapter *chapter);

/* NULL if the timeline does not hold it. Borrowed until the timeline changes. */
const struct chapter *timeline_chapter(const struct timeline *timeline, int64_t number);

/* What a terminal needs before it can show the pictures of a chapter's snapshot. */
const struct picture_store *timeline_pictures(const struct timeline *timeline);

struct timeline_entry {
	enum entry_kind kind;
	struct span text; /* borrowed until the next read, or a change of the timeline */
	struct moment end;
	int64_t time_ms;
	int64_t next_ms; /* INT64_MAX for the last */
	bool half_drawn; /* the screen is in the middle of a synchronized frame, or of a repaint */
};

/* Whether the screen after it was there to be seen. */
bool entry_is_settled(const struct timeline_entry *entry);
/* Whether it also ends a burst of output. */
bool entry_ends_frame(const struct timeline_entry *entry);
/* A marker, or output with a shell's prompt. */
bool entry_is_landmark(const struct timeline_entry *entry);

/* Zero-fill it, and give it a hold on a timeline that is not empty. */
struct chapter_reader {
	struct timeline *timeline;
	int64_t number; /* of the chapter in `unpacked`, unless that is empty */
	struct buffer unpacked;
};

void chapter_reader_finish(struct chapter_reader *reader);
/* The entry after a moment, or the oldest if that moment is gone. Offset 0 is before a chapter. */
bool chapter_reader_next(struct chapter_reader *reader, struct moment after,
                         struct timeline_entry *entry);
