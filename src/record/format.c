#include "record/format.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	BLOCK_SIZE = 4096,
	/* So that a name, an exit or an error can be added on a disk that has since filled. */
	SPARE_ROOM = 1024,
};

static void put_number(struct buffer *out, uint64_t number, size_t length)
{
	char bytes[sizeof(number)];
	for (size_t i = 0; i < length; i++)
		bytes[i] = (char)(number >> (8 * i));
	buffer_append(out, bytes, length);
}

uint64_t record_number(const char *bytes, size_t length)
{
	uint64_t number = 0;
	for (size_t i = 0; i < length; i++)
		number |= (uint64_t)(uint8_t)bytes[i] << (8 * i);
	return number;
}

static void put_header(struct buffer *events, uint64_t time_ms, enum record_code code,
                       size_t length)
{
	put_number(events, code | length << 8, 4);
	put_number(events, time_ms, 8);
}

static void put_size(struct buffer *events, int cols, int rows)
{
	put_number(events, (uint64_t)cols | (uint64_t)rows << 16, RECORD_SIZE_LENGTH);
}

void record_put_begin(struct buffer *events, uint64_t time_ms, int cols, int rows,
                      uint64_t position)
{
	put_header(events, time_ms, RECORD_CODE_BEGIN, RECORD_BEGIN_LENGTH);
	put_size(events, cols, rows);
	put_number(events, position, 8);
}

void record_put_bytes(struct buffer *events, uint64_t time_ms, enum record_code code,
                      struct span bytes)
{
	for (; bytes.length > 0; bytes = span_after(bytes, RECORD_MAX_EVENT)) {
		struct span piece = span_first(bytes, RECORD_MAX_EVENT);
		put_header(events, time_ms, code, piece.length);
		buffer_append_span(events, piece);
	}
}

void record_put_resize(struct buffer *events, uint64_t time_ms, int cols, int rows)
{
	put_header(events, time_ms, RECORD_CODE_RESIZE, RECORD_SIZE_LENGTH);
	put_size(events, cols, rows);
}

void record_put_part(struct buffer *record, struct span part)
{
	put_number(record, part.length, RECORD_PART_HEADER);
	buffer_append_span(record, part);
}

void record_describe(struct buffer *description, const struct job *job)
{
	json_t *fields = job_to_json(job, true);
	/* Half a command must never be offered to be run again. */
	if (json_dumpb(fields, NULL, 0, JSON_COMPACT) > RECORD_MAX_DESCRIPTION - 2 * BLOCK_SIZE)
		json_object_del(fields, "command");
	json_append_and_release(description,
	                        json_pack("{si ss so}", "version", RECORD_VERSION, "kind",
	                                  job_kind_name(job->kind), "job", fields));
	size_t padding =
		roundup(description->length + SPARE_ROOM, BLOCK_SIZE) - description->length;
	memset(buffer_reserve(description, padding), ' ', padding);
	buffer_commit(description, padding);
}

bool record_parse_description(struct span description, struct job *job, struct error *error)
{
	json_t *object = json_parse(span_first(description, RECORD_MAX_DESCRIPTION));
	int64_t version = json_get_integer(object, "version", 1, INT64_MAX, 0);
	bool is_process = text_equals(json_get_string(object, "kind"), job_kind_name(JOB_PROCESS));
	bool parsed = version == RECORD_VERSION &&
	              job_from_json(json_object_get(object, "job"),
	                            is_process ? JOB_PROCESS : JOB_SESSION, job, error);
	json_decref(object);
	if (version > RECORD_VERSION) {
		error_set(error, ERROR_UNSUPPORTED, "a record was written by a newer dunemux");
		return error_advise(error, "use that release to read it");
	}
	if (!parsed)
		return error_set(error, ERROR_CORRUPT, "the record's description is damaged");
	job->exited = job->has_record = job->from_record = true;
	job->pid = 0;
	return true;
}
