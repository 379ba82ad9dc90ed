#include "record/reader.h"

#include <lz4frame.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"

/* The year 10000, so that no sum of times can overflow. */
#define LATEST_MS UINT64_C(253402300800000)

struct record_reader {
	struct job job;
	struct span parts;   /* those not yet begun */
	struct span segment; /* what is left of the one in hand */
	LZ4F_dctx *decompressor;
	struct buffer events; /* unpacked from it */
	size_t taken;         /* of those, by the last event */

	bool has_started;
	bool segment_has_begun;
	bool wants_screen; /* the segment in hand does not follow from the one before */
	uint64_t position, time_ms;
};

static struct span take_part(struct span *parts)
{
	size_t length = parts->length < RECORD_PART_HEADER
	                        ? 0
	                        : record_number(parts->data, RECORD_PART_HEADER);
	struct span part = span_first(span_after(*parts, RECORD_PART_HEADER), length);
	*parts = span_after(*parts, RECORD_PART_HEADER + part.length);
	return part;
}

struct record_reader *record_reader_create(struct span record, struct error *error)
{
	struct job job;
	if (!record_parse_description(take_part(&record), &job, error))
		return NULL;
	struct record_reader *reader = xmalloc(sizeof(*reader));
	*reader = (struct record_reader){.job = job, .parts = record};
	if (LZ4F_isError(LZ4F_createDecompressionContext(&reader->decompressor, LZ4F_VERSION)))
		abort();
	return reader;
}

void record_reader_destroy(struct record_reader *reader)
{
	if (!reader)
		return;
	LZ4F_freeDecompressionContext(reader->decompressor);
	buffer_finish(&reader->events);
	job_finish(&reader->job);
	free(reader);
}

const struct job *record_reader_job(const struct record_reader *reader)
{
	return &reader->job;
}

/* Returns false if the segment ends, or is damaged, before `length` bytes are unpacked. */
static bool unpack(struct record_reader *reader, size_t length)
{
	while (reader->events.length < length) {
		size_t made = RECORD_MAX_EVENT, used = reader->segment.length;
		size_t result =
			LZ4F_decompress(reader->decompressor, buffer_reserve(&reader->events, made),
		                        &made, reader->segment.data, &used, NULL);
		if (LZ4F_isError(result) || made + used == 0)
			return false;
		buffer_commit(&reader->events, made);
		reader->segment = span_after(reader->segment, used);
	}
	return true;
}

static bool take_event(struct record_reader *reader, int *code, struct record_event *event)
{
	if (!reader->segment.data || !unpack(reader, RECORD_EVENT_HEADER))
		return false;
	size_t length = record_number(reader->events.data + 1, 3);
	if (length > RECORD_MAX_EVENT || !unpack(reader, RECORD_EVENT_HEADER + length))
		return false;
	const char *header = reader->events.data;
	uint64_t time_ms = MIN(record_number(header + 4, 8), LATEST_MS);
	reader->time_ms = MAX(reader->time_ms, time_ms);
	*code = (uint8_t)header[0];
	*event = (struct record_event){
		.kind = RECORD_OUTPUT,
		.time_ms = reader->time_ms,
		.bytes = {header + RECORD_EVENT_HEADER, length},
		.is_stderr = *code == RECORD_CODE_STDERR,
	};
	return true;
}

static bool read_size(struct record_event *event, size_t length)
{
	if (event->bytes.length != length)
		return false;
	event->cols = (int)record_number(event->bytes.data, 2);
	event->rows = (int)record_number(event->bytes.data + 2, 2);
	return MIN(event->cols, event->rows) >= 1 && MAX(event->cols, event->rows) <= JOB_MAX_SIZE;
}

static bool begin_segment(struct record_reader *reader, struct record_event *event)
{
	if (!read_size(event, RECORD_BEGIN_LENGTH))
		return false;
	uint64_t position = record_number(event->bytes.data + RECORD_SIZE_LENGTH, 8);
	event->kind = RECORD_START;
	event->missing = position > reader->position ? position - reader->position : 0;
	reader->wants_screen = !reader->has_started || position != reader->position;
	reader->has_started = reader->segment_has_begun = true;
	reader->position = position;
	return reader->wants_screen;
}

/* Returns whether the event is one for the caller. */
static bool interpret(struct record_reader *reader, int code, struct record_event *event)
{
	if (!reader->segment_has_begun)
		return code == RECORD_CODE_BEGIN && begin_segment(reader, event);
	if (code == RECORD_CODE_RESIZE) {
		event->kind = RECORD_RESIZE;
		return read_size(event, RECORD_SIZE_LENGTH);
	}
	if (code != RECORD_CODE_OUTPUT && code != RECORD_CODE_STDERR)
		return code == RECORD_CODE_SCREEN && reader->wants_screen;
	reader->position += event->bytes.length;
	return true;
}

bool record_reader_next(struct record_reader *reader, struct record_event *event)
{
	for (int code;;) {
		buffer_consume(&reader->events, reader->taken);
		reader->taken = 0;
		if (take_event(reader, &code, event)) {
			reader->taken = RECORD_EVENT_HEADER + event->bytes.length;
			if (interpret(reader, code, event))
				return true;
			continue;
		}
		reader->segment = (struct span){0};
		if (reader->parts.length == 0)
			return false;
		reader->segment = take_part(&reader->parts);
		reader->segment_has_begun = false;
		buffer_truncate(&reader->events, 0);
		LZ4F_resetDecompressionContext(reader->decompressor);
	}
}

struct record_gap_text record_gap_text(uint64_t missing)
{
	struct record_gap_text gap;
	snprintf(gap.text, sizeof(gap.text), "%s of output is left out here",
	         format_size(missing).text);
	return gap;
}

void record_reader_show(const struct record_reader *reader, const struct record_event *event,
                        struct terminal *terminal)
{
	if (event->kind == RECORD_OUTPUT) {
		terminal_write(terminal, event->bytes);
		return;
	}
	if (event->missing > 0)
		terminal_notice(terminal, record_gap_text(event->missing).text);
	if (event->kind == RECORD_START)
		terminal_restart(terminal);
	terminal_resize(terminal, event->cols, event->rows);
	/* With no terminal in between, a process ends its lines with a bare line feed. */
	if (reader->job.kind == JOB_PROCESS)
		terminal_write(terminal, span_of("\033[20h"));
}
