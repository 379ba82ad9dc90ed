#include "proto/settings.h"
#include "proto/bucket.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "proto/entry.h"
#include "proto/json.h"
#include "proto/network.h"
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

static const struct setting_unit time_above_zero = {parse_time, TIME_ADVICE, format_duration};
static const struct setting_unit time_or_never = {parse_time_or_never, TIME_ADVICE ", or never",
                                                  format_duration};

/* Below these, the sandbox's own agent and a shell would not fit. */
static bool parse_memory(const char *text, uint64_t *bytes)
{
	return parse_byte_size(text, bytes) && *bytes >= (uint64_t)32 * 1024 * 1024;
}

static bool parse_tasks(const char *text, uint64_t *count)
{
	return parse_number(span_of(text), 1 << 22, count) && *count >= 16;
}

static uint64_t thousandths_in(const char *suffix)
{
	return suffix[0] ? 0 : 1000;
}

static bool parse_processors(const char *text, uint64_t *thousandths)
{
	return parse_scaled(text, thousandths_in, 8191, thousandths) && *thousandths >= 10;
}

static struct short_text format_processors(uint64_t thousandths)
{
	struct short_text number;
	snprintf(number.text, sizeof(number.text), "%g", (double)thousandths / 1000);
	return number;
}

static const struct setting_unit memory_size = {
	parse_memory, "give a size of at least 32M, such as 512M or 1.5G", format_size};
static const struct setting_unit task_count = {parse_tasks, "give a number from 16 to 4194304"};
static const struct setting_unit processor_count = {
	parse_processors, "give a number of at least 0.01, such as 2 or 0.5", format_processors};

static bool parse_record_size(const char *text, uint64_t *bytes)
{
	*bytes = SETTING_NO_LIMIT;
	return text_equals(text, "off") ||
	       (parse_byte_size(text, bytes) && *bytes >= 1 << 20 && *bytes <= 1 << 30);
}

static const struct setting_unit record_size = {
	parse_record_size, "give a size from 1M to 1G, or off", format_size, .lifted = "off"};

bool variable_check(const char *text, struct error *error)
{
	if (text[0] && text[0] != '=' && (strchr(text, '=') || !strpbrk(text, " \t:")))
		return true;
	error_set(error, ERROR_USAGE, "--env cannot be \"%s\"", text);
	return error_advise(error, "write it as NAME=VALUE, or NAME to pass your own");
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

static void add_item(const struct setting *setting, struct strv *list, const char *text)
{
	const char *name_end = setting->has_names ? "=" : "";
	size_t length = strcspn(text, name_end);
	for (size_t i = 0; i < list->count && i < SETTING_LIST_LIMIT; i++) {
		if (strcspn(list->items[i], name_end) == length &&
		    memcmp(list->items[i], text, length) == 0) {
			xstrset(&list->items[i], text);
			return;
		}
	}
	strv_push(list, text);
}

/* Takes `text` over. NULL stores nothing, and gives false. */
static bool store_text(const struct setting *setting, void *field, char *text)
{
	bool given = text != NULL;
	if (given && setting->type == SETTING_LIST)
		add_item(setting, field, text);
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

static bool parse_text(const struct setting *setting, const char *text, void *field,
                       struct error *error)
{
	if (setting->is_path && !text[0])
		return error_set(error, ERROR_USAGE, "--%s needs a path", setting->name);
	/* A shell leaves the ~ of --dir=~/project as it is. */
	return (!setting->check || setting->check(text, error)) &&
	       store_text(setting, field,
	                  setting->is_path ? path_expand_home(text) : xstrdup(text));
}

static bool parse_items(const struct setting *setting, const char *text, void *field,
                        struct error *error)
{
	char *copy = xstrdup(text), *rest = NULL;
	const char *item = strtok_r(copy, ",", &rest);
	bool valid = item || error_set(error, ERROR_USAGE, "--%s needs a value", setting->name);
	for (; valid && item; item = strtok_r(NULL, ",", &rest))
		valid = parse_text(setting, item + strspn(item, " "), field, error);
	free(copy);
	return valid;
}

bool setting_parse(const struct setting *setting, const char *text,
                   struct sandbox_settings *settings, struct error *error)
{
	void *field = field_of(setting, settings);
	if (setting->splits_at_commas)
		return parse_items(setting, text, field, error);
	if (setting->type == SETTING_TEXT || setting->type == SETTING_LIST)
		return parse_text(setting, text, field, error);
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

void setting_to_texts(const struct setting *setting, const struct sandbox_settings *settings,
                      struct strv *texts)
{
	const void *field = field_of(setting, settings);
	const uint64_t *number = field;
	if (!setting_is_set(setting, settings))
		return;
	if (setting->type == SETTING_LIST)
		strv_extend(texts, strv_items(field));
	else if (setting->type == SETTING_TEXT)
		strv_push(texts, *(const char *const *)field);
	else if (setting->type != SETTING_NUMBER)
		strv_push(texts, "");
	else if (*number == SETTING_NO_LIMIT)
		strv_push(texts, setting->unit->lifted ? setting->unit->lifted : "no limit");
	else if (setting->unit->format)
		strv_push(texts, setting->unit->format(*number).text);
	else
		strv_pushf(texts, "%" PRIu64, *number);
}

void setting_clear(const struct setting *setting, struct sandbox_settings *settings)
{
	void *field = field_of(setting, settings);
	if (setting->type == SETTING_TEXT)
		xstrset(field, NULL);
	else if (setting->type == SETTING_LIST)
		strv_finish(field);
	else if (setting->type == SETTING_NUMBER)
		*(uint64_t *)field = 0;
	else if (setting->type == SETTING_SWITCH)
		*(bool *)field = false;
	else if (settings->network == setting->network)
		settings->network = SANDBOX_NETWORK_NONE;
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);
	for (const char *at = words; at && (at = strstr(at, word)); at += length)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

bool setting_excludes(const struct setting *one, const struct setting *other)
{
	return has_word(one->excludes, other->name) || has_word(other->excludes, one->name);
}

bool sandbox_settings_check(const struct sandbox_settings *settings, struct error *error)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		const struct strv *list = field_of(setting, settings);
		if (setting->type == SETTING_LIST && list->count > SETTING_LIST_LIMIT)
			return error_set(error, ERROR_USAGE, "--%s can be given at most %d times",
			                 setting->name, SETTING_LIST_LIMIT);
		for (const struct setting *other = setting_table; other->name; other++)
			if (has_word(setting->excludes, other->name) &&
			    setting_is_set(setting, settings) && setting_is_set(other, settings))
				return refuse_pair(setting->name, other->name, error);
	}
	return true;
}

void sandbox_settings_merge(struct sandbox_settings *settings, const struct sandbox_settings *later)
{
	json_t *object = sandbox_settings_to_json(later, SETTINGS_OF_BOTH);
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (setting_is_set(setting, later))
			from_json(setting, json_object_get(object, setting->key), settings);
	json_decref(object);
	if (later->network)
		settings->network = later->network;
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
	for (const struct setting *setting = setting_table; setting->name; setting++)
		setting_clear(setting, settings);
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

bool sandbox_has_gateway(const struct sandbox_settings *settings)
{
	return settings->allowed_hosts.count || settings->host_ports.count ||
	       settings->secrets.count;
}

const char *sandbox_folder(const struct sandbox_settings *settings)
{
	return settings->directory ? settings->directory : settings->copy;
}
