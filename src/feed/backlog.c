#include "feed/backlog.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	TIME_GRAIN_MS = 10,
	/* So that labels never take more memory than bytes, however slowly those arrive. */
	BYTES_PER_STRETCH = 64,
};

struct stretch {
	uint64_t start;
	struct backlog_label label;
	uint16_t cols_before, rows_before;
};

struct backlog {
	/* A ring, whose first BACKLOG_LOOKAHEAD bytes are repeated after its end. */
	char *bytes;
	size_t capacity;
	uint64_t tail, head;
	struct buffer stretches; /* in order; the first one reaches back to the tail */
	uint16_t cols, rows;
};

struct backlog *backlog_create(size_t capacity, int cols, int rows)
{
	struct backlog *backlog = xmalloc(sizeof(*backlog));
	*backlog = (struct backlog){
		.bytes = xmalloc(capacity + BACKLOG_LOOKAHEAD),
		.capacity = capacity,
		.cols = (uint16_t)cols,
		.rows = (uint16_t)rows,
	};
	return backlog;
}

struct backlog *backlog_copy(const struct backlog *backlog)
{
	struct backlog *copy = xmalloc(sizeof(*copy));
	*copy = *backlog;
	copy->bytes = xmalloc(backlog->capacity + BACKLOG_LOOKAHEAD);
	memcpy(copy->bytes, backlog->bytes,
	       MIN(backlog->head, backlog->capacity + BACKLOG_LOOKAHEAD));
	copy->stretches = (struct buffer){0};
	buffer_append_span(&copy->stretches, buffer_span(&backlog->stretches));
	return copy;
}

void backlog_destroy(struct backlog *backlog)
{
	if (!backlog)
		return;
	buffer_finish(&backlog->stretches);
	free(backlog->bytes);
	free(backlog);
}

uint64_t backlog_tail(const struct backlog *backlog)
{
	return backlog->tail;
}

uint64_t backlog_head(const struct backlog *backlog)
{
	return backlog->head;
}

static size_t stretch_count(const struct backlog *backlog)
{
	return backlog->stretches.length / sizeof(struct stretch);
}

static const struct stretch *stretch_at(const struct backlog *backlog, size_t index)
{
	return (const struct stretch *)(const void *)backlog->stretches.data + index;
}

static size_t find_stretch(const struct backlog *backlog, uint64_t position)
{
	size_t low = 0, high = stretch_count(backlog);
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		if (stretch_at(backlog, middle)->start <= position)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static bool continues_last_stretch(const struct backlog *backlog, struct backlog_label label)
{
	size_t count = stretch_count(backlog);
	if (count == 0 || label.kind == BACKLOG_RESIZE)
		return false;
	struct backlog_label last = stretch_at(backlog, count - 1)->label;
	return last.kind == label.kind && last.answerer == label.answerer &&
	       label.time_ms - last.time_ms < TIME_GRAIN_MS;
}

static void drop_oldest(struct backlog *backlog)
{
	if (backlog->head - backlog->tail > backlog->capacity)
		backlog->tail = backlog->head - backlog->capacity;
	size_t most_stretches = backlog->capacity / BYTES_PER_STRETCH;
	if (stretch_count(backlog) > most_stretches)
		backlog->tail =
			MAX(backlog->tail,
		            stretch_at(backlog, stretch_count(backlog) - most_stretches)->start);
	while (stretch_count(backlog) > 1 && stretch_at(backlog, 1)->start <= backlog->tail)
		buffer_consume(&backlog->stretches, sizeof(struct stretch));
}

static void advance(struct backlog *backlog, struct backlog_label label, size_t length)
{
	if (!continues_last_stretch(backlog, label)) {
		struct stretch stretch = {backlog->head, label, backlog->cols, backlog->rows};
		buffer_append(&backlog->stretches, &stretch, sizeof(stretch));
	}
	backlog->head += length;
	drop_oldest(backlog);
}

void backlog_shrink(struct backlog *backlog, size_t capacity)
{
	if (capacity >= MIN(backlog->capacity, backlog->head))
		return;
	char *bytes = xmalloc(capacity + BACKLOG_LOOKAHEAD);
	for (uint64_t position = backlog->head - capacity; position < backlog->head; position++)
		bytes[position % capacity] = backlog->bytes[position % backlog->capacity];
	memcpy(bytes + capacity, bytes, BACKLOG_LOOKAHEAD);
	free(backlog->bytes);
	backlog->bytes = bytes;
	backlog->capacity = capacity;
	drop_oldest(backlog);

	struct buffer stretches = {0};
	buffer_append_span(&stretches, buffer_span(&backlog->stretches));
	buffer_finish(&backlog->stretches);
	backlog->stretches = stretches;
}

size_t backlog_memory(const struct backlog *backlog)
{
	return MIN(backlog->head, backlog->capacity) + backlog->stretches.capacity;
}

void backlog_append(struct backlog *backlog, enum backlog_kind kind, struct span bytes,
                    uint32_t answerer, uint64_t time_ms)
{
	struct backlog_label label = {kind, backlog->cols, backlog->rows, answerer, time_ms};
	while (bytes.length > 0) {
		size_t offset = backlog->head % backlog->capacity;
		size_t length = MIN(bytes.length, backlog->capacity - offset);
		memcpy(backlog->bytes + offset, bytes.data, length);
		if (offset < BACKLOG_LOOKAHEAD && backlog->head >= backlog->capacity)
			memcpy(backlog->bytes + backlog->capacity + offset, bytes.data,
			       MIN(length, BACKLOG_LOOKAHEAD - offset));
		advance(backlog, label, length);
		bytes = span_after(bytes, length);
	}
}

void backlog_resize(struct backlog *backlog, int cols, int rows, uint64_t time_ms)
{
	struct backlog_label label = {BACKLOG_RESIZE, (uint16_t)cols, (uint16_t)rows, 0, time_ms};
	advance(backlog, label, 1);
	backlog->cols = label.cols;
	backlog->rows = label.rows;
}

struct backlog_label backlog_label_at(const struct backlog *backlog, uint64_t position)
{
	return stretch_at(backlog, find_stretch(backlog, position))->label;
}

uint64_t backlog_label_end(const struct backlog *backlog, uint64_t position)
{
	size_t next = find_stretch(backlog, position) + 1;
	return next < stretch_count(backlog) ? stretch_at(backlog, next)->start : backlog->head;
}

bool backlog_has_turned(const struct backlog *backlog, uint64_t position, size_t parts)
{
	size_t part = backlog->capacity / parts;
	return backlog->head - position >= part ||
	       stretch_count(backlog) - find_stretch(backlog, position) > part / BYTES_PER_STRETCH;
}

void backlog_size_at(const struct backlog *backlog, uint64_t position, int *cols, int *rows)
{
	*cols = backlog->cols;
	*rows = backlog->rows;
	if (position < backlog->head) {
		const struct stretch *stretch =
			stretch_at(backlog, find_stretch(backlog, position));
		*cols = stretch->cols_before;
		*rows = stretch->rows_before;
	}
}

struct span backlog_read(const struct backlog *backlog, uint64_t position, size_t limit)
{
	size_t offset = position % backlog->capacity;
	struct span bytes = {backlog->bytes + offset, 0};
	if (position >= backlog->head)
		return bytes;
	size_t index = find_stretch(backlog, position);
	enum backlog_kind kind = stretch_at(backlog, index)->label.kind;
	if (kind == BACKLOG_RESIZE)
		return bytes;

	limit = MIN(limit, backlog->capacity + BACKLOG_LOOKAHEAD - offset);
	uint64_t end = MIN(backlog->head, position + limit);
	while (++index < stretch_count(backlog) && stretch_at(backlog, index)->start < end) {
		if (stretch_at(backlog, index)->label.kind != kind)
			end = stretch_at(backlog, index)->start;
	}
	bytes.length = end - position;
	return bytes;
}
