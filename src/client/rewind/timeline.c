#include "client/rewind/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/rewind/chapter.h"
#include "term/pictures/store.h"
#include "term/snapshot.h"

enum {
	/* A seek replays at most this much output, which takes a few milliseconds. */
	CHAPTER_OUTPUT = 256 << 10,
	/* A search cannot see across chapters, so one grows up to this to let a long line end. */
	CHAPTER_MOST_OUTPUT = 1 << 20,
	/* Enough to scroll up a little at any moment. */
	SNAPSHOT_HISTORY = 100,
};

struct timeline {
	int holders;
	size_t limit, size;
	struct buffer chapters;        /* a queue of struct chapter, oldest first */
	int64_t first;                 /* the number of the oldest */
	struct picture_store pictures; /* those of the snapshots, which hold only their ids */
	int64_t compress_from;
	bool trimmed;
};

int moment_compare(struct moment left, struct moment right)
{
	if (left.chapter != right.chapter)
		return left.chapter < right.chapter ? -1 : 1;
	return (left.offset > right.offset) - (left.offset < right.offset);
}

static int64_t chapter_count(const struct timeline *timeline)
{
	return (int64_t)(timeline->chapters.length / sizeof(struct chapter));
}

static struct chapter *chapter_at(const struct timeline *timeline, int64_t index)
{
	return (struct chapter *)(void *)timeline->chapters.data + index;
}

static struct chapter *last_chapter(const struct timeline *timeline)
{
	return chapter_at(timeline, chapter_count(timeline) - 1);
}

const struct chapter *timeline_chapter(const struct timeline *timeline, int64_t number)
{
	bool held = number >= timeline->first && number - timeline->first < chapter_count(timeline);
	return held ? chapter_at(timeline, number - timeline->first) : NULL;
}

const struct picture_store *timeline_pictures(const struct timeline *timeline)
{
	return &timeline->pictures;
}

struct timeline *timeline_create(size_t limit)
{
	struct timeline *timeline = xmalloc(sizeof(*timeline));
	*timeline = (struct timeline){.holders = 1, .limit = limit};
	return timeline;
}

struct timeline *timeline_hold(struct timeline *timeline)
{
	timeline->holders++;
	return timeline;
}

void timeline_release(struct timeline *timeline)
{
	if (!timeline || --timeline->holders > 0)
		return;
	for (int64_t i = 0; i < chapter_count(timeline); i++)
		buffer_finish(&chapter_at(timeline, i)->bytes);
	buffer_finish(&timeline->chapters);
	picture_store_finish(&timeline->pictures);
	free(timeline);
}

static void trim(struct timeline *timeline)
{
	while (timeline->size > timeline->limit && chapter_count(timeline) > 1) {
		struct chapter *oldest = chapter_at(timeline, 0);
		timeline->size -= sizeof(*oldest) + oldest->bytes.length;
		buffer_finish(&oldest->bytes);
		buffer_consume(&timeline->chapters, sizeof(*oldest));
		timeline->first++;
		timeline->trimmed = true;
	}
}

static void add_entry(struct timeline *timeline, enum entry_kind kind, struct span text,
                      bool half_drawn, int64_t time_ms)
{
	struct chapter *chapter = last_chapter(timeline);
	timeline->size -= chapter->size;
	chapter_add(chapter, kind, text, half_drawn, MAX(time_ms, chapter->end_ms));
	timeline->size += chapter->size;
	trim(timeline);
}

static void add_chapter(struct timeline *timeline, const struct terminal *terminal,
                        enum chapter_cause cause, int64_t time_ms)
{
	if (!timeline_is_empty(timeline))
		time_ms = MAX(time_ms, timeline_end_ms(timeline));
	struct chapter chapter = {
		cause, terminal_cols(terminal), terminal_rows(terminal), time_ms, time_ms,
	};
	/* It is likely to fill as the last one did, and growing would copy it several times. */
	if (cause == CHAPTER_FULL)
		buffer_reserve(&chapter.bytes, CHAPTER_OUTPUT + 2 * TIMELINE_PIECE_SIZE);
	buffer_append(&timeline->chapters, &chapter, sizeof(chapter));
	timeline->size += sizeof(chapter);

	struct buffer snapshot = {0};
	terminal_snapshot_apart(terminal, SNAPSHOT_HISTORY, &timeline->pictures, &snapshot);
	/* A break is mostly an empty screen that is about to be painted. */
	bool half_drawn = cause == CHAPTER_BREAK || terminal_modes(terminal)->synchronized;
	add_entry(timeline, ENTRY_SNAPSHOT, buffer_span(&snapshot), half_drawn, time_ms);
	buffer_finish(&snapshot);
}

void timeline_begin_chapter(struct timeline *timeline, const struct terminal *terminal,
                            enum chapter_cause cause, int64_t time_ms)
{
	/* Until there is output there is nothing to see, and the first begins a chapter anyway. */
	if (!timeline_is_empty(timeline))
		add_chapter(timeline, terminal, cause, time_ms);
}

/* Whether the cursor's line began above the screen. */
static bool is_in_long_line(const struct terminal *terminal)
{
	int64_t top = terminal_screen_line(terminal);
	int row = terminal_cursor(terminal).row;
	while (row >= 0 && terminal_line_wraps(terminal, top + row - 1))
		row--;
	return row < 0;
}

void timeline_prepare(struct timeline *timeline, const struct terminal *terminal, int64_t time_ms)
{
	if (timeline->limit == 0)
		return;
	if (timeline_is_empty(timeline)) {
		add_chapter(timeline, terminal, CHAPTER_BREAK, time_ms);
		return;
	}
	/* Where the snapshot is huge, so is the chapter, or snapshots would be all that we did. */
	const struct chapter *last = last_chapter(timeline);
	size_t output = last->size - last->snapshot_end;
	bool is_full = output >= MAX((size_t)CHAPTER_OUTPUT, last->snapshot_end) &&
	               (output >= CHAPTER_MOST_OUTPUT || !is_in_long_line(terminal));
	if (is_full || time_ms - last->start_ms > UINT32_MAX)
		add_chapter(timeline, terminal, CHAPTER_FULL, time_ms);
}

void timeline_add_output(struct timeline *timeline, const struct terminal *terminal,
                         struct span bytes, int64_t time_ms)
{
	if (timeline->limit > 0)
		add_entry(timeline, ENTRY_OUTPUT, bytes, terminal_modes(terminal)->synchronized,
		          time_ms);
}

void timeline_mark(struct timeline *timeline, const struct terminal *terminal, const char *label,
                   int64_t time_ms)
{
	if (timeline->limit == 0)
		return;
	timeline_prepare(timeline, terminal, time_ms);
	add_entry(timeline, ENTRY_MARKER, span_of(label), false, time_ms);
}

bool timeline_can_compress(const struct timeline *timeline)
{
	return MAX(timeline->compress_from - timeline->first, 0) < chapter_count(timeline) - 1;
}

void timeline_compress_some(struct timeline *timeline)
{
	timeline->compress_from = MAX(timeline->compress_from, timeline->first);
	for (size_t done = 0; done < CHAPTER_OUTPUT && timeline_can_compress(timeline);) {
		struct chapter *chapter =
			chapter_at(timeline, timeline->compress_from++ - timeline->first);
		if (chapter->compressed)
			continue;
		timeline->size -= chapter->bytes.length;
		chapter_compress(chapter);
		timeline->size += chapter->bytes.length;
		done += chapter->size;
	}
}

void timeline_prepend(struct timeline *timeline, struct timeline *earlier, int64_t shift_ms)
{
	if (timeline_is_empty(earlier) || timeline_is_empty(timeline) || timeline->trimmed)
		return;
	shift_ms = MIN(shift_ms, timeline_start_ms(timeline) - timeline_end_ms(earlier));
	for (int64_t i = 0; i < chapter_count(earlier); i++) {
		chapter_at(earlier, i)->start_ms += shift_ms;
		chapter_at(earlier, i)->end_ms += shift_ms;
	}
	timeline->first -= chapter_count(earlier);
	timeline->compress_from = timeline->first;
	timeline->size += earlier->size;
	timeline->trimmed = earlier->trimmed;
	buffer_append_span(&earlier->chapters, buffer_span(&timeline->chapters));
	buffer_finish(&timeline->chapters);
	timeline->chapters = earlier->chapters;
	earlier->chapters = (struct buffer){0};
	earlier->size = 0;
	picture_store_copy_all(&timeline->pictures, &earlier->pictures);
	trim(timeline);
}

bool timeline_is_empty(const struct timeline *timeline)
{
	return chapter_count(timeline) == 0;
}

size_t timeline_size(const struct timeline *timeline)
{
	return timeline->size;
}

bool timeline_is_trimmed(const struct timeline *timeline)
{
	return timeline->trimmed;
}

int64_t timeline_start_ms(const struct timeline *timeline)
{
	return chapter_at(timeline, 0)->start_ms;
}

int64_t timeline_end_ms(const struct timeline *timeline)
{
	return last_chapter(timeline)->end_ms;
}

struct moment timeline_start(const struct timeline *timeline)
{
	return (struct moment){timeline->first, chapter_at(timeline, 0)->snapshot_end};
}

struct moment timeline_end(const struct timeline *timeline)
{
	return (struct moment){timeline->first + chapter_count(timeline) - 1,
	                       last_chapter(timeline)->size};
}
