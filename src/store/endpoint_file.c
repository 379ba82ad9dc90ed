/* The file holds {"default": NAME, "endpoints": {NAME: RECORD}}. */
#include "store/endpoint_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "proto/json.h"
#include "proto/target.h"
#include "store/state_file.h"

static const struct state_file stored = {.name = "endpoints.json", .version = 1};

void endpoint_record_copy(struct endpoint_record *copy, const struct endpoint_record *record)
{
	*copy = *record;
	copy->name = xstrdup(record->name);
	copy->url = xstrdup(record->url);
	copy->kind = xstrdup(record->kind);
	copy->key_command = xstrdup(record->key_command);
	copy->ca_file = xstrdup(record->ca_file);
}

void endpoint_record_finish(struct endpoint_record *record)
{
	free(record->name);
	free(record->url);
	free(record->kind);
	free(record->key_command);
	free(record->ca_file);
	*record = (struct endpoint_record){0};
}

static bool read_id(const char *text, char id[SECRET_ID_SIZE])
{
	return (size_t)snprintf(id, SECRET_ID_SIZE, "%s", text ? text : "") < SECRET_ID_SIZE;
}

static bool read_record(struct endpoint_record *record, const char *name, json_t *object)
{
	struct endpoint_record borrowed = {0};
	const char *key_id = NULL;
	const char *headers_id = NULL;
	int allow_http = 0;
	struct error ignored;
	if (json_unpack(object, "{s:s, s?s, s?s, s?s, s?b, s?s, s?s}", "url", &borrowed.url, "kind",
	                &borrowed.kind, "key_command", &borrowed.key_command, "ca_file",
	                &borrowed.ca_file, "allow_http", &allow_http, "key", &key_id, "headers",
	                &headers_id) != 0 ||
	    !endpoint_name_check(name, &ignored) || !read_id(key_id, borrowed.key_id) ||
	    !read_id(headers_id, borrowed.headers_id))
		return false;
	borrowed.allow_http = allow_http;
	endpoint_record_copy(record, &borrowed);
	record->name = xstrdup(name);
	return true;
}

static bool read_all(struct endpoint_file *file, json_t *root, struct error *error)
{
	json_t *records = json_object_get(root, "endpoints");
	if (records && !json_is_object(records))
		return state_file_damaged(&stored, "it has no table of endpoints", error);
	file->default_name = xstrdup(json_get_string(root, "default"));
	file->records = xcalloc(json_object_size(records) + 1, sizeof(*file->records));
	const char *name;
	json_t *object;
	json_object_foreach (records, name, object) {
		if (!read_record(&file->records[file->count], name, object))
			return state_file_damaged(&stored, "an endpoint makes no sense", error);
		file->count++;
	}
	return true;
}

bool endpoint_file_read(struct endpoint_file *file, struct error *error)
{
	json_t *root = state_file_read(&stored, error);
	bool valid = root && read_all(file, root, error);
	json_decref(root);
	return valid;
}

void endpoint_file_finish(struct endpoint_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		endpoint_record_finish(&file->records[i]);
	free(file->records);
	free(file->default_name);
	*file = (struct endpoint_file){0};
}

struct endpoint_change {
	enum {
		CHANGE_ADD,
		CHANGE_REPLACE,
		CHANGE_REMOVE,
		CHANGE_DEFAULT
	} kind;
	const char *name;
	const struct endpoint_record *record;
};

static bool write_record(json_t *records, const struct endpoint_record *record, struct error *error)
{
	/* jansson would leave such a field out, and say nothing. */
	const char *texts[] = {record->url, record->key_command, record->ca_file};
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i] && !utf8_valid(span_of(texts[i])))
			return error_set(error, ERROR_USAGE, "\"%s\" is not UTF-8", texts[i]);
	json_object_set_new(records, record->name,
	                    json_pack("{s:s, s:s*, s:s*, s:s*, s:b, s:s*, s:s*}", "url",
	                              record->url, "kind", record->kind, "key_command",
	                              record->key_command, "ca_file", record->ca_file, "allow_http",
	                              record->allow_http, "key",
	                              record->key_id[0] ? record->key_id : NULL, "headers",
	                              record->headers_id[0] ? record->headers_id : NULL));
	return true;
}

static bool check_change(const struct endpoint_change *change, json_t *root, struct error *error)
{
	struct endpoint_file file = {0};
	bool intact = read_all(&file, root, error);
	endpoint_file_finish(&file);
	if (!intact || !change->name)
		return intact;
	bool exists = json_object_get(json_object_get(root, "endpoints"), change->name) != NULL;
	if (exists && change->kind == CHANGE_ADD)
		return error_set(error, ERROR_CONFLICT, "endpoint \"%s\" exists already",
		                 change->name);
	if (!exists && change->kind != CHANGE_ADD)
		return error_set(error, ERROR_NOT_FOUND, "no stored endpoint \"%s\"", change->name);
	return true;
}

static bool apply(void *context, json_t *root, struct error *error)
{
	const struct endpoint_change *change = context;
	if (!check_change(change, root, error))
		return false;
	if (!json_object_get(root, "endpoints"))
		json_object_set_new(root, "endpoints", json_object());
	json_t *records = json_object_get(root, "endpoints");
	if (change->record)
		return write_record(records, change->record, error);

	if (change->kind == CHANGE_REMOVE)
		json_object_del(records, change->name);
	if (change->kind == CHANGE_DEFAULT && change->name)
		json_object_set_new(root, "default", json_string(change->name));
	else if (!change->name || text_equals(json_get_string(root, "default"), change->name))
		json_object_del(root, "default");
	return true;
}

bool endpoint_file_add(const struct endpoint_record *record, struct error *error)
{
	struct endpoint_change change = {CHANGE_ADD, record->name, record};
	return state_file_update(&stored, apply, &change, error);
}

bool endpoint_file_replace(const struct endpoint_record *record, struct error *error)
{
	struct endpoint_change change = {CHANGE_REPLACE, record->name, record};
	return state_file_update(&stored, apply, &change, error);
}

bool endpoint_file_remove(const char *name, struct error *error)
{
	return state_file_update(&stored, apply, &(struct endpoint_change){CHANGE_REMOVE, name},
	                         error);
}

bool endpoint_file_set_default(const char *name, struct error *error)
{
	return state_file_update(&stored, apply, &(struct endpoint_change){CHANGE_DEFAULT, name},
	                         error);
}
