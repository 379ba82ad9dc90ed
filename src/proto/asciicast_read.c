#include <string.h>

#include "base/units.h"
#include "proto/asciicast.h"
#include "proto/job.h"

enum {
	MAX_LINE_SIZE = 64 << 20,
	MAX_DOCUMENT_SIZE = 256 << 20,
	MAX_SECONDS = 1000000000,
	USUAL_COLS = 80,
	USUAL_ROWS = 24,
};

void cast_reader_finish(struct cast_reader *reader)
{
	line_reader_finish(&reader->lines);
	buffer_finish(&reader->document);
}

static bool damaged(const struct cast_reader *reader, const char *why, struct error *error)
{
	return error_set(error, ERROR_CORRUPT, "line %zu: %s", reader->line_number, why);
}

static json_t *parse(struct span text, json_error_t *problem)
{
	return json_loadb(text.data, text.length, JSON_ALLOW_NUL, problem);
}

/* Returns 0 for what is not a time. */
static uint64_t milliseconds(double seconds, double most_seconds)
{
	return seconds > 0 && seconds < most_seconds ? (uint64_t)(seconds * 1000 + 0.5) : 0;
}

static uint64_t get_time(const json_t *object, const char *key)
{
	return milliseconds(json_number_value(json_object_get(object, key)), 100.0 * MAX_SECONDS);
}

/* A recorder with no terminal writes a size of 0. */
static int usable_size(uint64_t size, int usual)
{
	return size == 0 ? usual : size < JOB_MAX_SIZE ? (int)size : JOB_MAX_SIZE;
}

static bool take_header(struct cast_reader *reader, const json_t *object, struct error *error)
{
	int version = (int)json_get_integer(object, "version", 1, INT32_MAX, 0);
	if (version == 0)
		return damaged(reader, "this is not an asciicast: it has no version", error);
	if (version > 3)
		return error_set(error, ERROR_UNSUPPORTED,
		                 "line 1: asciicast version %d is newer than this dunemux",
		                 version);
	const json_t *size = version == 3 ? json_object_get(object, "term") : object;
	int64_t cols = json_get_integer(size, version == 3 ? "cols" : "width", 0, INT64_MAX, -1);
	int64_t rows = json_get_integer(size, version == 3 ? "rows" : "height", 0, INT64_MAX, -1);
	if (cols < 0 || rows < 0)
		return damaged(reader, "the header gives no size", error);

	reader->version = version;
	struct cast_header header = {
		.cols = usable_size(cols, USUAL_COLS),
		.rows = usable_size(rows, USUAL_ROWS),
		.started_ms = get_time(object, "timestamp"),
		.duration_ms = get_time(object, "duration"),
		.idle_limit_ms = get_time(object, "idle_time_limit"),
		.title = json_get_string(object, "title"),
	};
	reader->callbacks->header(reader->context, &header);
	return true;
}

static bool parse_size(struct cast_event *event)
{
	const char *cross = memchr(event->text.data, 'x', event->text.length);
	size_t at = cross ? (size_t)(cross - event->text.data) : event->text.length;
	uint64_t cols, rows;
	if (!parse_number(span_first(event->text, at), UINT32_MAX, &cols) ||
	    !parse_number(span_after(event->text, at + 1), UINT32_MAX, &rows))
		return false;
	event->cols = usable_size(cols, USUAL_COLS);
	event->rows = usable_size(rows, USUAL_ROWS);
	return true;
}

/* Returns what is wrong with it, or NULL. Kinds that we do not know only pass time. */
static const char *take_event(struct cast_reader *reader, const json_t *array)
{
	bool has_code = reader->version > 1;
	const json_t *time = json_array_get(array, 0);
	const char *code = has_code ? json_string_value(json_array_get(array, 1)) : "o";
	const json_t *data = json_array_get(array, 1 + has_code);
	if (!json_is_number(time) || !code || !data)
		return has_code ? "an event must be [time, code, data]"
		                : "a frame must be [delay, data]";

	double seconds = json_number_value(time) + (reader->version == 2 ? 0 : reader->seconds);
	if (json_number_value(time) < 0 || seconds >= MAX_SECONDS)
		return "its time is out of range";
	if (seconds > reader->seconds)
		reader->seconds = seconds;
	if (strlen(code) != 1 || !strchr("oimr", code[0]))
		return NULL;
	if (!json_is_string(data))
		return "its data is not a string";

	struct cast_event event = {
		.kind = (enum cast_kind)code[0],
		.time_ms = milliseconds(reader->seconds, MAX_SECONDS),
		.text = {json_string_value(data), json_string_length(data)},
	};
	if (event.kind == CAST_RESIZE && !parse_size(&event))
		return "a size must be COLSxROWS";
	reader->callbacks->event(reader->context, &event);
	return NULL;
}

static bool add_to_document(struct cast_reader *reader, struct span line, struct error *error)
{
	reader->version = 1;
	if (reader->document.length + line.length > MAX_DOCUMENT_SIZE)
		return error_set(error, ERROR_LIMIT,
		                 "line %zu: a version 1 file is too long past %s",
		                 reader->line_number, format_size(MAX_DOCUMENT_SIZE).text);
	buffer_append_span(&reader->document, line);
	buffer_append_byte(&reader->document, '\n');
	return true;
}

static bool take_first_line(struct cast_reader *reader, struct span line, struct error *error)
{
	if (span_starts_with(line, "\ufeff"))
		line = span_after(line, strlen("\ufeff"));
	if (!span_starts_with(span_trim(line), "{"))
		return damaged(reader, "this is not an asciicast: it has no header", error);
	json_error_t problem;
	json_t *object = parse(line, &problem);
	bool goes_on = !object && json_error_code(&problem) == json_error_premature_end_of_input;
	bool taken;
	if (goes_on || json_get_integer(object, "version", 1, 1, 0) == 1)
		taken = add_to_document(reader, line, error);
	else
		taken = object ? take_header(reader, object, error)
		               : damaged(reader, problem.text, error);
	json_decref(object);
	return taken;
}

static bool take_line(struct cast_reader *reader, struct span line, struct error *error)
{
	if (++reader->line_number == 1)
		return take_first_line(reader, line, error);
	if (reader->version == 1)
		return add_to_document(reader, line, error);
	if (span_trim(line).length == 0 || (reader->version == 3 && line.data[0] == '#'))
		return true;
	json_error_t problem;
	json_t *array = parse(line, &problem);
	const char *why = array ? take_event(reader, array) : problem.text;
	json_decref(array);
	return !why || damaged(reader, why, error);
}

bool cast_read(struct cast_reader *reader, struct span bytes, struct error *error)
{
	for (struct span line;;) {
		enum stream_result result =
			line_reader_next(&reader->lines, &bytes, MAX_LINE_SIZE, &line);
		if (result == STREAM_NEEDS_MORE)
			return true;
		if (result == STREAM_TOO_LONG)
			return error_set(error, ERROR_LIMIT, "line %zu: it is longer than %s",
			                 reader->line_number + 1, format_size(MAX_LINE_SIZE).text);
		if (!take_line(reader, line, error))
			return false;
	}
}

static bool take_frames(struct cast_reader *reader, const json_t *frames, struct error *error)
{
	if (!json_is_array(frames))
		return damaged(reader, "it has no \"stdout\"", error);
	for (size_t i = 0; i < json_array_size(frames); i++) {
		const char *why = take_event(reader, json_array_get(frames, i));
		if (why)
			return error_set(error, ERROR_CORRUPT, "frame %zu: %s", i + 1, why);
	}
	return true;
}

static bool take_document(struct cast_reader *reader, struct error *error)
{
	json_error_t problem;
	json_t *object = parse(buffer_span(&reader->document), &problem);
	reader->line_number = object ? 1 : (size_t)problem.line;
	if (!object)
		return damaged(reader, problem.text, error);
	bool taken = take_header(reader, object, error) &&
	             take_frames(reader, json_object_get(object, "stdout"), error);
	json_decref(object);
	return taken;
}

bool cast_read_end(struct cast_reader *reader, struct error *error)
{
	/* A recorder that was killed may have left half of an event. */
	bool last_may_be_cut = reader->version >= 2;
	if (!cast_read(reader, span_of("\n"), error) && !last_may_be_cut)
		return false;
	return reader->version != 1 || take_document(reader, error);
}
