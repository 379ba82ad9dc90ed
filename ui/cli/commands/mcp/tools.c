#include "cli/commands/mcp/tools.h"

#include <string.h>

#include "base/text.h"

enum {
	MOST_SECONDS = 24 * 60 * 60,
};

static const struct tool *const tools[] = {
	&tool_list_sandboxes, &tool_create_sandbox, &tool_run_command,   &tool_run_code,
	&tool_read_file,      &tool_write_file,     &tool_list_sessions, &tool_start_session,
	&tool_type,           &tool_read_screen,    &tool_wait,          &tool_end_session,
	&tool_diff,
};

static const struct {
	const char *in_schema, *in_words;
} types[] = {
	[PARAMETER_TEXT] = {"string", "a string with no NUL"},
	[PARAMETER_BYTES] = {"string", "a string"},
	[PARAMETER_TEXTS] = {"array", "an array of strings"},
	[PARAMETER_FLAG] = {"boolean", "true or false"},
	[PARAMETER_OFFSET] = {"integer", "a whole number, 0 or more"},
	[PARAMETER_SECONDS] = {"number", "a number of seconds, from 0.001 to 86400"},
};

const struct tool *tool_find(const char *name, bool read_only)
{
	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (text_equals(tools[i]->name, name) && (tools[i]->only_looks || !read_only))
			return tools[i];
	return NULL;
}

static json_t *schema_of(const struct tool *tool)
{
	json_t *properties = json_object(), *required = json_array();
	for (const struct tool_parameter *each = tool->parameters; each->name; each++) {
		json_t *items =
			each->type == PARAMETER_TEXTS ? json_pack("{s:s}", "type", "string") : NULL;
		json_object_set_new(properties, each->name,
		                    json_pack("{s:s, s:s, s:o*}", "type",
		                              types[each->type].in_schema, "description",
		                              each->description, "items", items));
		if (each->is_required)
			json_array_append_new(required, json_string(each->name));
	}
	return json_pack("{s:s, s:o, s:o, s:b}", "type", "object", "properties", properties,
	                 "required", required, "additionalProperties", false);
}

json_t *tools_to_json(bool read_only)
{
	json_t *array = json_array();
	for (size_t i = 0; i < COUNT_OF(tools); i++) {
		const struct tool *tool = tools[i];
		if (tool->only_looks || !read_only)
			json_array_append_new(array, json_pack("{s:s, s:s, s:o, s:{s:b}}", "name",
			                                       tool->name, "description",
			                                       tool->description, "inputSchema",
			                                       schema_of(tool), "annotations",
			                                       "readOnlyHint", tool->only_looks));
	}
	return array;
}

static bool is_text(const json_t *value)
{
	return json_is_string(value) &&
	       strlen(json_string_value(value)) == json_string_length(value);
}

static bool has_type(const json_t *value, enum parameter_type type)
{
	switch (type) {
	case PARAMETER_TEXT:
		return is_text(value);
	case PARAMETER_BYTES:
		return json_is_string(value);
	case PARAMETER_TEXTS:
		for (size_t i = 0; i < json_array_size(value); i++)
			if (!is_text(json_array_get(value, i)))
				return false;
		return json_is_array(value);
	case PARAMETER_FLAG:
		return json_is_boolean(value);
	case PARAMETER_OFFSET:
		return json_is_integer(value) && json_integer_value(value) >= 0;
	case PARAMETER_SECONDS:
		return json_number_value(value) >= 0.001 &&
		       json_number_value(value) <= MOST_SECONDS;
	}
	return false;
}

bool tool_check_arguments(const struct tool *tool, json_t *arguments, struct error *error)
{
	const struct tool_parameter *each;
	for (void *at = json_object_iter(arguments); at;
	     at = json_object_iter_next(arguments, at)) {
		const char *name = json_object_iter_key(at);
		for (each = tool->parameters; each->name && !text_equals(each->name, name);)
			each++;
		if (!each->name)
			return error_set(error, ERROR_USAGE, "%s takes no \"%s\"", tool->name,
			                 name);
	}
	for (each = tool->parameters; each->name; each++) {
		const json_t *value = json_object_get(arguments, each->name);
		/* Some models write null for what they leave out. */
		bool is_given = value && !json_is_null(value);
		if (is_given ? !has_type(value, each->type) : each->is_required)
			return error_set(error, ERROR_USAGE, "%s needs \"%s\" to be %s", tool->name,
			                 each->name, types[each->type].in_words);
	}
	return true;
}
