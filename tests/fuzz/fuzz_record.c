/* A job's record. The input is read as one, and as the events of one: few changes survive LZ4. */
#include <lz4frame.h>

#include "harness.h"
#include "record/reader.h"

static void read_record(struct span record)
{
	struct error error;
	struct record_reader *reader = record_reader_create(record, &error);
	if (!reader) {
		check_error(&error);
		return;
	}
	CHECK(record_reader_job(reader)->exited);
	struct terminal *terminal = terminal_create(1, 1, 100, NULL, NULL);
	struct record_event event;
	uint64_t time_ms = 0;
	for (int count = 0; count < 1000 && record_reader_next(reader, &event); count++) {
		CHECK(count > 0 || event.kind == RECORD_START);
		CHECK(event.time_ms >= time_ms && event.bytes.length <= RECORD_MAX_EVENT);
		time_ms = event.time_ms;
		record_reader_show(reader, &event, terminal);
		CHECK(event.kind == RECORD_OUTPUT || (terminal_cols(terminal) == event.cols &&
		                                      terminal_rows(terminal) == event.rows));
	}
	terminal_destroy(terminal);
	record_reader_destroy(reader);
}

void fuzz(struct span input)
{
	read_record(input);

	struct buffer record = {0}, frame = {0};
	size_t room = LZ4F_compressFrameBound(input.length, NULL);
	buffer_commit(&frame, LZ4F_compressFrame(buffer_reserve(&frame, room), room, input.data,
	                                         input.length, NULL));
	record_put_part(&record,
	                span_of("{\"version\":1,\"job\":{\"id\":\"a\",\"status\":\"running\"}}"));
	record_put_part(&record, buffer_span(&frame));
	record_put_part(&record, buffer_span(&frame));
	read_record(buffer_span(&record));
	buffer_finish(&frame);
	buffer_finish(&record);
}
