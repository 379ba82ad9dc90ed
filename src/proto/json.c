#include "proto/json.h"

#include "base/text.h"

json_t *json_parse(struct span text)
{
	return text.length > 0 ? json_loadb(text.data, text.length, 0, NULL) : NULL;
}

static int append_piece(const char *piece, size_t length, void *out)
{
	buffer_append(out, piece, length);
	return 0;
}

void json_append_and_release(struct buffer *out, json_t *value)
{
	json_dump_callback(value, append_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
	json_decref(value);
}

json_t *json_lossy_string(const char *text)
{
	if (!text)
		return json_null();
	struct buffer valid = {0};
	for (struct span rest = span_of(text); rest.length > 0;) {
		uint32_t codepoint = 0;
		rest = span_after(rest, utf8_decode(rest, &codepoint));
		utf8_append(&valid, codepoint);
	}
	json_t *string = json_string(buffer_text(&valid));
	buffer_finish(&valid);
	return string;
}

json_t *json_string_array(const char *const *items)
{
	json_t *array = json_array();
	for (; items && *items; items++)
		json_array_append_new(array, json_lossy_string(*items));
	return array;
}

const char *json_get_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

void json_get_printable(const json_t *object, const char *key, char *out, size_t size)
{
	const char *text = json_get_string(object, key);
	text_copy_printable(out, size, span_of(text ? text : ""));
}

int64_t json_get_integer(const json_t *object, const char *key, int64_t min, int64_t max,
                         int64_t fallback)
{
	const json_t *value = json_object_get(object, key);
	int64_t number = json_integer_value(value);
	return json_is_integer(value) && number >= min && number <= max ? number : fallback;
}

bool json_get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

bool json_get_strings(const json_t *object, const char *key, struct strv *out)
{
	const json_t *array = json_object_get(object, key);
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (!json_is_string(json_array_get(array, i)))
			return false;
	}
	for (size_t i = 0; i < json_array_size(array); i++)
		strv_push(out, json_string_value(json_array_get(array, i)));
	return json_is_array(array);
}
