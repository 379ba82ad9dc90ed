#include "client/code/events.h"

#include "base/encoding.h"
#include "base/text.h"

enum {
	TABLE_MAX_ROWS = 1000,
	TABLE_MAX_COLUMNS = 1000,
};

struct span json_span(const json_t *string)
{
	return json_is_string(string)
	               ? (struct span){json_string_value(string), json_string_length(string)}
	               : span_of("");
}

static json_t *load(struct span text)
{
	return json_loadb(text.data, text.length, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
}

static bool is_string_array(const json_t *array)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (!json_is_string(json_array_get(array, i)))
			return false;
	return json_is_array(array);
}

static bool is_table(const json_t *rows)
{
	size_t columns = json_array_size(json_array_get(rows, 0));
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		if (json_array_size(row) != columns || !is_string_array(row))
			return false;
	}
	return columns > 0 && columns <= TABLE_MAX_COLUMNS &&
	       json_array_size(rows) <= TABLE_MAX_ROWS;
}

static bool is_base64(const json_t *string)
{
	struct buffer bytes = {0};
	bool valid = base64_decode(&bytes, json_span(string)) && bytes.length > 0;
	buffer_finish(&bytes);
	return valid;
}

/* Leaves out what is not well formed. */
static json_t *read_result(const json_t *formats)
{
	static const char *const texts[] = {"text", "html", "markdown", "latex", "svg"};
	static const char *const pictures[] = {"png", "jpeg"};
	json_t *result = json_object();
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (json_is_string(json_object_get(formats, texts[i])))
			json_object_set(result, texts[i], json_object_get(formats, texts[i]));
	for (size_t i = 0; i < COUNT_OF(pictures); i++)
		if (is_base64(json_object_get(formats, pictures[i])))
			json_object_set(result, pictures[i], json_object_get(formats, pictures[i]));
	if (is_table(json_object_get(formats, "table")))
		json_object_set(result, "table", json_object_get(formats, "table"));
	/* It travels as text, so that a number too large for us spoils nothing else. */
	json_t *value = load(json_span(json_object_get(formats, "json")));
	if (value)
		json_object_set_new(result, "json", value);
	return result;
}

static json_t *read_string(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);
	return json_is_string(value) ? json_incref(value) : NULL;
}

static json_t *read_error(const json_t *object)
{
	json_t *lines = json_object_get(object, "traceback");
	if (!is_string_array(lines))
		return NULL;
	return json_pack("{s:o, s:o, s:O}", "name", read_string(object, "name"), "message",
	                 read_string(object, "message"), "traceback", lines);
}

bool cell_event_parse(struct span line, struct cell_event *event)
{
	json_t *object = load(line);
	const char *type = json_get_string(object, "type");
	*event = (struct cell_event){0};
	if (text_equals(type, "cell"))
		*event = (struct cell_event){CELL_EVENT_CELL, read_string(object, "code")};
	else if (text_equals(type, "stdout"))
		*event = (struct cell_event){CELL_EVENT_STDOUT, read_string(object, "text")};
	else if (text_equals(type, "stderr"))
		*event = (struct cell_event){CELL_EVENT_STDERR, read_string(object, "text")};
	else if (text_equals(type, "result"))
		*event = (struct cell_event){CELL_EVENT_RESULT,
		                             read_result(json_object_get(object, "formats"))};
	else if (text_equals(type, "error"))
		*event = (struct cell_event){CELL_EVENT_ERROR, read_error(object)};
	else if (text_equals(type, "done"))
		*event = (struct cell_event){CELL_EVENT_DONE,
		                             json_boolean(json_get_flag(object, "timedOut"))};
	else if (text_equals(type, "end"))
		*event = (struct cell_event){CELL_EVENT_END, json_null()};
	json_decref(object);
	return event->value != NULL;
}
