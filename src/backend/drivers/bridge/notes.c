#include "backend/drivers/bridge/notes.h"

#include "backend/wire/endpoint.h"
#include "base/text.h"
#include "loop/scope.h"

/* {"mounts": [{"endpoint": URL, "sandbox", "path", "mount"}]} */
const struct state_file mounts_file = {"mounts.json", 1};

struct mounts_edit {
	const char *endpoint, *sandbox;
	const char *path; /* NULL for every one */
	const char *text; /* NULL only forgets */
};

static bool is_about(const json_t *record, const struct mounts_edit *change)
{
	return text_equals(json_get_string(record, "endpoint"), change->endpoint) &&
	       text_equals(json_get_string(record, "sandbox"), change->sandbox) &&
	       (!change->path || text_equals(json_get_string(record, "path"), change->path));
}

static bool check_shape(const json_t *root, struct error *error)
{
	const json_t *records = json_object_get(root, "mounts");
	return !records || json_is_array(records) ||
	       state_file_damaged(&mounts_file, "\"mounts\" is not a list", error);
}

bool mounts_read(const struct call *call, const json_t *root, struct strv *mounts,
                 struct error *error)
{
	const json_t *records = json_object_get(root, "mounts");
	const struct mounts_edit ours = {call_endpoint(call)->url, call->sandbox};
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);
		if (is_about(record, &ours) && json_get_string(record, "mount"))
			strv_push(mounts, json_get_string(record, "mount"));
	}
	return check_shape(root, error);
}

static bool replace_records(void *context, json_t *root, struct error *error)
{
	const struct mounts_edit *change = context;
	if (!check_shape(root, error))
		return false;
	if (change->text && !json_object_get(root, "mounts"))
		json_object_set_new(root, "mounts", json_array());
	json_t *records = json_object_get(root, "mounts");
	for (size_t i = json_array_size(records); i-- > 0;) {
		if (is_about(json_array_get(records, i), change))
			json_array_remove(records, i);
	}
	if (change->text)
		json_array_append_new(records, json_pack("{so ss ss ss}", "endpoint",
		                                         json_lossy_string(change->endpoint),
		                                         "sandbox", change->sandbox, "path",
		                                         change->path, "mount", change->text));
	return true;
}

static struct mounts_edit *change_create(struct scope *scope, const struct call *call,
                                         const char *path, const char *text)
{
	struct mounts_edit *change = scope_alloc(scope, sizeof(*change));
	*change = (struct mounts_edit){scope_strdup(scope, call_endpoint(call)->url),
	                               scope_strdup(scope, call->sandbox),
	                               scope_strdup(scope, path), scope_strdup(scope, text)};
	return change;
}

void mounts_set(struct call *call, const char *path, const char *text)
{
	stored_state_change(call, &mounts_file, replace_records,
	                    change_create(call->scope, call, path, text), call_end);
}

void mounts_forget(const struct call *call)
{
	struct scope *scope = scope_create(call->scope);
	stored_state_change_later(scope, &mounts_file, replace_records,
	                          change_create(scope, call, NULL, NULL));
}
