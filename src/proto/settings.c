#include "proto/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "proto/entry.h"
#include "proto/json.h"
#include "proto/target.h"

#define TIME_ADVICE "give a time above zero, such as 30, 1.5s, 10m, 2h or 1d"

static bool parse_time(const char *text, uint64_t *milliseconds)
{
	return parse_duration(text, milliseconds) && *milliseconds > 0;
}

static bool parse_time_or_never(const char *text, uint64_t *milliseconds)
{
	*milliseconds = SETTING_NO_LIMIT;
	return text_equals(text, "never") || text_equals(text, "0") ||
	       parse_time(text, milliseconds);
}

static const struct setting_unit time_above_zero = {parse_time, TIME_ADVICE};
static const struct setting_unit time_or_never = {parse_time_or_never, TIME_ADVICE ", or never"};

static bool check_host(const char *host, struct error *error)
{
	if (!strchr(host, '/'))
		return true;
	error_set(error, ERROR_USAGE, "--allow-host takes a host's name, and not a URL");
	return error_advise(error, "write it like api.example.com");
}

#define TABLE_ROW(type, field, endpoints, name, value, help, ...) \
	{offsetof(struct sandbox_settings, field), SETTING_##type, SETTINGS_OF_##endpoints, name, \
	 __VA_ARGS__},

const struct setting setting_table[] = {SANDBOX_SETTINGS(TABLE_ROW){0}};

/* Like strchr, it leaves it to the caller to keep to `const`. */
static void *field_of(const struct setting *setting, const struct sandbox_settings *settings)
{
	return (char *)settings + setting->offset;
}

const struct setting *setting_named(const char *name)
{
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (text_equals(setting->name, name))
			return setting;
	return NULL;
}

static json_t *text_to_json(const struct setting *setting, const char *text)
{
	return setting->is_path ? json_path(text) : json_lossy_string(text);
}

json_t *setting_to_json(const struct setting *setting, const struct sandbox_settings *settings)
{
	const void *field = field_of(setting, settings);
	const uint64_t *number = field;
	const char *const *text = field;
	const struct strv *list = field;
	switch (setting->type) {
	case SETTING_SWITCH:
		return *(const bool *)field ? json_true() : NULL;
	case SETTING_NETWORK:
		return settings->network ? json_boolean(settings->network == setting->network)
		                         : NULL;
	case SETTING_NUMBER:
		return *number ? json_integer(*number == SETTING_NO_LIMIT ? 0 : (json_int_t)*number)
		               : NULL;
	case SETTING_TEXT:
		return *text ? text_to_json(setting, *text) : NULL;
	case SETTING_LIST:
		break;
	}
	json_t *array = list->count > 0 ? json_array() : NULL;
	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, text_to_json(setting, list->items[i]));
	return array;
}

bool setting_is_set(const struct setting *setting, const struct sandbox_settings *settings)
{
	json_t *value = setting_to_json(setting, settings);
	bool is_set = value && !json_is_false(value);
	json_decref(value);
	return is_set;
}

/* Takes `text` over. NULL stores nothing, and gives false. */
static bool store_text(const struct setting *setting, void *field, char *text)
{
	bool given = text != NULL;
	if (given && setting->type == SETTING_LIST)
		strv_push(field, text);
	else if (given)
		xstrset(field, text);
	free(text);
	return given;
}

static bool text_from_json(const struct setting *setting, void *field, const json_t *value)
{
	return store_text(setting, field,
	                  setting->is_path ? json_path_value(value)
	                                   : xstrdup(json_string_value(value)));
}

static bool from_json(const struct setting *setting, const json_t *value,
                      struct sandbox_settings *settings)
{
	void *field = field_of(setting, settings);
	json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;
	switch (setting->type) {
	case SETTING_SWITCH:
		*(bool *)field = json_is_true(value);
		return json_is_boolean(value);
	case SETTING_NETWORK:
		if (json_is_true(value) || (json_is_false(value) && !settings->network))
			settings->network =
				json_is_true(value) ? setting->network : SANDBOX_NETWORK_NONE;
		return json_is_boolean(value);
	case SETTING_NUMBER:
		if (number >= 0)
			*(uint64_t *)field = number > 0 ? (uint64_t)number : SETTING_NO_LIMIT;
		return number >= 0;
	case SETTING_TEXT:
		return text_from_json(setting, field, value);
	case SETTING_LIST:
		break;
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		if (!text_from_json(setting, field, json_array_get(value, i)))
			return false;
	return json_is_array(value);
}

static bool refuse_pair(const char *first, const char *second, struct error *error)
{
	return error_set(error, ERROR_USAGE, "--%s and --%s cannot go together", first, second);
}

bool setting_parse(const struct setting *setting, const char *text,
                   struct sandbox_settings *settings, struct error *error)
{
	void *field = field_of(setting, settings);
	if (setting->type == SETTING_TEXT || setting->type == SETTING_LIST)
		/* A shell leaves the ~ of --dir=~/project as it is. */
		return (!setting->check || setting->check(text, error)) &&
		       store_text(setting, field,
		                  setting->is_path ? path_expand_home(text) : xstrdup(text));
	if (setting->type == SETTING_NUMBER) {
		if (setting->unit->parse(text, field))
			return true;
		error_set(error, ERROR_USAGE, "--%s cannot be \"%s\"", setting->name, text);
		return error_advise(error, "%s", setting->unit->advice);
	}
	for (const struct setting *other = setting_table; other->name; other++)
		if (other != setting && other->offset == setting->offset &&
		    setting_is_set(other, settings))
			return refuse_pair(other->name, setting->name, error);
	return from_json(setting, json_true(), settings);
}

bool sandbox_settings_check(const struct sandbox_settings *settings, struct error *error)
{
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (setting->excludes && setting_is_set(setting, settings) &&
		    setting_is_set(setting_named(setting->excludes), settings))
			return refuse_pair(setting->name, setting->excludes, error);
	return true;
}

json_t *sandbox_settings_to_json(const struct sandbox_settings *settings,
                                 enum setting_endpoints endpoints)
{
	json_t *object = json_object();
	/* jansson adds no key for a NULL value. */
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (setting->endpoints & endpoints)
			json_object_set_new(object, setting->key,
			                    setting_to_json(setting, settings));
	return object;
}

size_t sandbox_settings_from_json(const json_t *object, enum setting_endpoints endpoints,
                                  struct sandbox_settings *settings)
{
	size_t count = 0;
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (setting->endpoints & endpoints)
			count +=
				from_json(setting, json_object_get(object, setting->key), settings);
	return count;
}

void sandbox_settings_finish(struct sandbox_settings *settings)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		if (setting->type == SETTING_TEXT)
			xstrset(field_of(setting, settings), NULL);
		else if (setting->type == SETTING_LIST)
			strv_finish(field_of(setting, settings));
	}
	*settings = (struct sandbox_settings){0};
}

struct sandbox_settings sandbox_settings_clone(const struct sandbox_settings *settings)
{
	struct sandbox_settings clone = {0};
	json_t *object = sandbox_settings_to_json(settings, SETTINGS_OF_BOTH);
	sandbox_settings_from_json(object, SETTINGS_OF_BOTH, &clone);
	json_decref(object);
	return clone;
}

bool sandbox_settings_equal(const struct sandbox_settings *left,
                            const struct sandbox_settings *right)
{
	json_t *first = sandbox_settings_to_json(left, SETTINGS_OF_BOTH);
	json_t *second = sandbox_settings_to_json(right, SETTINGS_OF_BOTH);
	bool equal = json_equal(first, second);
	json_decref(first);
	json_decref(second);
	return equal;
}
