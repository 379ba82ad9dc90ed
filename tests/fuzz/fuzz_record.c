/*
 * A job's record. The input is read as one; as the events of one, since few changes survive LZ4;
 * and as a folder of records, with a description and then the name of a segment.
 */
#include <fcntl.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "local/system/remove_tree.h"
#include "record/folder.h"
#include "record/reader.h"
#include "record/store.h"

#define FOLDER SCRATCH "/records"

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

static void read_folder(struct span input)
{
	struct span description;
	take_part(&input, &description);
	write_scratch_file(FOLDER "/a.json", description);
	int folder = record_folder_open(FOLDER);
	char *name = take_text(&input);
	int segment = strchr(name, '/') ? -1 : openat(folder, name, O_CREAT | O_RDONLY, 0600);
	if (segment >= 0)
		close(segment);
	free(name);
	close(folder);

	struct record_files files;
	struct buffer record = {0};
	struct job_list jobs = {0};
	struct error error;
	bool has_more = record_files_open(&files, FOLDER, "a", false, &record, &error);
	while (has_more)
		has_more = record_files_next(&files, &record);
	record_files_finish(&files);
	read_record(buffer_span(&record));
	buffer_finish(&record);

	struct record_store *store = record_store_open(FOLDER, RECORD_MIN_BUDGET, &jobs, &error);
	if (store) {
		CHECK(record_store_write(store, "a", span_of(""), RECORD_BEGINS_SEGMENT, 1,
		                         &error));
		record_store_close(store);
	} else {
		check_error(&error);
	}
	job_list_finish(&jobs);
	CHECK(tree_remove(FOLDER, &error));
}

void fuzz_record(struct span input)
{
	if (span_starts_with(input, "{")) {
		read_folder(input);
		return;
	}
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
