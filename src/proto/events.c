#include "proto/events.h"

#include <stdio.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"
#include "proto/timestamp.h"

static const char *const log_type_names[] = {
	[LOG_UNKNOWN] = "unknown",     [LOG_STDOUT] = "stdout", [LOG_STDERR] = "stderr",
	[LOG_TRUNCATED] = "truncated", [LOG_END] = "terminal",
};

void event_reader_finish(struct event_reader *reader)
{
	line_reader_finish(&reader->lines);
	buffer_finish(&reader->name);
	buffer_finish(&reader->data);
	*reader = (struct event_reader){0};
}

static void start_event(struct event_reader *reader)
{
	buffer_truncate(&reader->name, 0);
	buffer_truncate(&reader->data, 0);
	reader->has_data = reader->handed_out = false;
}

static bool field_value(struct span line, const char *field, struct span *value)
{
	if (!span_starts_with(line, field))
		return false;
	*value = span_after(line, strlen(field));
	if (span_starts_with(*value, " "))
		*value = span_after(*value, 1);
	return true;
}

static void take_field(struct event_reader *reader, struct span line)
{
	struct span value;
	if (field_value(line, "event:", &value)) {
		buffer_truncate(&reader->name, 0);
		buffer_append_span(&reader->name, value);
	} else if (field_value(line, "data:", &value)) {
		if (reader->has_data)
			buffer_append_byte(&reader->data, '\n');
		buffer_append_span(&reader->data, value);
		reader->has_data = true;
	}
}

enum stream_result event_reader_next(struct event_reader *reader, struct span *input,
                                     struct stream_event *event)
{
	if (reader->handed_out)
		start_event(reader);
	for (;;) {
		struct span line;
		enum stream_result result = line_reader_next(
			&reader->lines, input, EVENT_MAX_LENGTH - reader->data.length, &line);
		if (result != STREAM_ITEM)
			return result;
		if (line.length > 0)
			take_field(reader, line);
		else if (reader->has_data)
			break;
		else
			start_event(reader);
	}
	*event = (struct stream_event){buffer_text(&reader->name), buffer_span(&reader->data)};
	reader->handed_out = true;
	return STREAM_ITEM;
}

static bool carries_output(enum log_event_type type)
{
	return type == LOG_STDOUT || type == LOG_STDERR;
}

bool log_event_parse(struct span data, struct buffer *storage, struct log_event *event)
{
	json_t *object = json_parse(data);
	const char *type = json_get_string(object, "type");
	const char *cursor = json_get_string(object, "cursor");
	const char *output = json_get_string(object, "data");

	*event = (struct log_event){
		.time_ms = timestamp_parse(json_get_string(object, "timestamp")),
		.exit = exit_status_from_json(json_object_get(object, "exit")),
	};
	for (size_t i = 0; i < COUNT_OF(log_type_names); i++) {
		if (text_equals(type, log_type_names[i]))
			event->type = (enum log_event_type)i;
	}
	snprintf(event->cursor, sizeof(event->cursor), "%s", cursor ? cursor : "");

	buffer_truncate(storage, 0);
	bool valid = type && (!cursor || strlen(cursor) <= CURSOR_MAX_LENGTH) &&
	             (!carries_output(event->type) ||
	              (output && base64_decode(storage, span_of(output))));
	event->output = buffer_span(storage);
	json_decref(object);
	return valid;
}

void log_event_format(struct buffer *out, const struct log_event *event)
{
	json_t *object = json_pack("{ss}", "type", log_type_names[event->type]);
	if (event->cursor[0])
		json_object_set_new(object, "cursor", json_lossy_string(event->cursor));
	json_object_set_new(object, "timestamp",
	                    json_string(timestamp_format(event->time_ms).text));
	if (event->type == LOG_END) {
		json_object_set_new(object, "state", json_string("exited"));
		json_object_set_new(object, "exit", exit_status_to_json(event->exit));
	}
	buffer_append_text(out, "data: ");
	json_append_and_release(out, object);
	if (carries_output(event->type)) {
		/* Base64 needs no escaping, so the bulk of the event goes around jansson. */
		buffer_truncate(out, out->length - 1);
		buffer_append_text(out, ",\"data\":\"");
		base64_encode(out, event->output);
		buffer_append_text(out, "\"}");
	}
	buffer_append_text(out, "\n\n");
}
