/* The file holds {"endpoints": {URL: {SANDBOX: {ID: NAME}}}}. Objects keep their order. */
#include "store/remembered.h"

#include "base/text.h"

enum {
	MAX_NAMES = 1000
};

const struct state_file remembered_file = {.name = "remembered.json", .version = 1};

static bool refuse_text(const char *text, struct error *error)
{
	return error_set(error, ERROR_USAGE, "cannot remember \"%s\": it is not UTF-8", text);
}

/* The object under `key`, which is added if it is missing. A NULL `parent` passes a failure on. */
static json_t *child_object(json_t *parent, const char *key, struct error *error)
{
	if (!parent)
		return NULL;
	if (!json_object_get(parent, key) && json_object_set_new(parent, key, json_object()) != 0) {
		refuse_text(key, error);
		return NULL;
	}
	json_t *child = json_object_get(parent, key);
	if (json_is_object(child))
		return child;
	state_file_damaged(&remembered_file, "an entry is not an object", error);
	return NULL;
}

static json_t *sandboxes_of(json_t *root, const char *endpoint, struct error *error)
{
	return child_object(child_object(root, "endpoints", error), endpoint, error);
}

static json_t *names_of(json_t *root, const char *endpoint, const char *sandbox,
                        struct error *error)
{
	json_t *names = child_object(sandboxes_of(root, endpoint, error), sandbox, error);
	const char *id;
	json_t *name;
	json_object_foreach (names, id, name) {
		if (!json_is_string(name)) {
			state_file_damaged(&remembered_file, "a name is not text", error);
			return NULL;
		}
	}
	return names;
}

bool remembered_sandboxes(json_t *root, const char *endpoint, struct strv *sandboxes,
                          struct error *error)
{
	json_t *known = sandboxes_of(root, endpoint, error);
	const char *sandbox;
	json_t *names;
	json_object_foreach (known, sandbox, names)
		strv_push(sandboxes, sandbox);
	return known != NULL;
}

bool remembered_add_sandbox(json_t *root, const char *endpoint, const char *sandbox,
                            struct error *error)
{
	return names_of(root, endpoint, sandbox, error) != NULL;
}

bool remembered_forget_sandbox(json_t *root, const char *endpoint, const char *sandbox,
                               struct error *error)
{
	json_t *sandboxes = sandboxes_of(root, endpoint, error);
	if (!sandboxes)
		return false;
	json_object_del(sandboxes, sandbox);
	if (json_object_size(sandboxes) == 0)
		json_object_del(json_object_get(root, "endpoints"), endpoint);
	return true;
}

bool remembered_names_read(json_t *root, const char *endpoint, const char *sandbox,
                           struct remembered_names *names, struct error *error)
{
	json_t *known = names_of(root, endpoint, sandbox, error);
	const char *id;
	json_t *name;
	json_object_foreach (known, id, name) {
		strv_push(&names->ids, id);
		strv_push(&names->names, json_string_value(name));
	}
	return known != NULL;
}

void remembered_names_finish(struct remembered_names *names)
{
	strv_finish(&names->ids);
	strv_finish(&names->names);
}

const char *remembered_name_of(const struct remembered_names *names, const char *id)
{
	for (size_t i = 0; i < names->ids.count; i++)
		if (text_equals(names->ids.items[i], id))
			return names->names.items[i];
	return NULL;
}

static const char *holder_of(json_t *names, const char *wanted)
{
	const char *id;
	json_t *name;
	json_object_foreach (names, id, name)
		if (text_equals(json_string_value(name), wanted))
			return id;
	return NULL;
}

bool remembered_set_name(json_t *root, const char *endpoint, const char *sandbox, const char *id,
                         const char *name, struct error *error)
{
	json_t *names = names_of(root, endpoint, sandbox, error);
	if (!names)
		return false;
	if (!name) {
		json_object_del(names, id);
		return true;
	}
	const char *holder = holder_of(names, name);
	if (holder && !text_equals(holder, id))
		json_object_del(names, holder);
	if (json_object_set_new(names, id, json_string(name)) != 0)
		return refuse_text(utf8_valid(span_of(id)) ? name : id, error);
	while (json_object_size(names) > MAX_NAMES)
		json_object_del(names, json_object_iter_key(json_object_iter(names)));
	return true;
}
