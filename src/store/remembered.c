/* The file holds {"endpoints": {URL: {SANDBOX: {ID: NAME}}}}. Objects keep their order. */
#include "store/remembered.h"

#include "base/text.h"
#include "store/state_file.h"

enum {
	MAX_NAMES = 1000
};

static const struct state_file file = {.name = "remembered.json", .version = 1};

struct change {
	const char *endpoint, *sandbox, *id, *name;
};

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
	state_file_damaged(&file, "an entry is not an object", error);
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
			state_file_damaged(&file, "a name is not text", error);
			return NULL;
		}
	}
	return names;
}

bool remembered_sandboxes(const char *endpoint, struct strv *sandboxes, struct error *error)
{
	json_t *root = state_file_read(&file, error);
	json_t *known = sandboxes_of(root, endpoint, error);
	const char *sandbox;
	json_t *names;
	json_object_foreach (known, sandbox, names)
		strv_push(sandboxes, sandbox);
	json_decref(root);
	return known != NULL;
}

static bool add_sandbox(void *context, json_t *root, struct error *error)
{
	const struct change *change = context;
	return names_of(root, change->endpoint, change->sandbox, error) != NULL;
}

bool remembered_add_sandbox(const char *endpoint, const char *sandbox, struct error *error)
{
	return state_file_update(&file, add_sandbox, &(struct change){endpoint, sandbox}, error);
}

static bool forget_sandbox(void *context, json_t *root, struct error *error)
{
	const struct change *change = context;
	json_t *sandboxes = sandboxes_of(root, change->endpoint, error);
	if (!sandboxes)
		return false;
	json_object_del(sandboxes, change->sandbox);
	if (json_object_size(sandboxes) == 0)
		json_object_del(json_object_get(root, "endpoints"), change->endpoint);
	return true;
}

bool remembered_forget_sandbox(const char *endpoint, const char *sandbox, struct error *error)
{
	return state_file_update(&file, forget_sandbox, &(struct change){endpoint, sandbox}, error);
}

bool remembered_names_read(const char *endpoint, const char *sandbox,
                           struct remembered_names *names, struct error *error)
{
	json_t *root = state_file_read(&file, error);
	json_t *known = names_of(root, endpoint, sandbox, error);
	const char *id;
	json_t *name;
	json_object_foreach (known, id, name) {
		strv_push(&names->ids, id);
		strv_push(&names->names, json_string_value(name));
	}
	json_decref(root);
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

static bool set_name(void *context, json_t *root, struct error *error)
{
	const struct change *change = context;
	json_t *names = names_of(root, change->endpoint, change->sandbox, error);
	if (!names)
		return false;
	if (!change->name) {
		json_object_del(names, change->id);
		return true;
	}
	const char *holder = holder_of(names, change->name);
	if (holder && !text_equals(holder, change->id))
		json_object_del(names, holder);
	if (json_object_set_new(names, change->id, json_string(change->name)) != 0)
		return refuse_text(utf8_valid(span_of(change->id)) ? change->name : change->id,
		                   error);
	while (json_object_size(names) > MAX_NAMES)
		json_object_del(names, json_object_iter_key(json_object_iter(names)));
	return true;
}

bool remembered_set_name(const char *endpoint, const char *sandbox, const char *id,
                         const char *name, struct error *error)
{
	return state_file_update(&file, set_name, &(struct change){endpoint, sandbox, id, name},
	                         error);
}
