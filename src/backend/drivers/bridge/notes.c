#include "backend/drivers/bridge/notes.h"

#include "backend/wire/endpoint.h"
#include "base/text.h"
#include "loop/scope.h"

const struct note_kind tunnel_notes = {{"tunnels.json", 1}, "tunnels", "port", .limit = 1000};
const struct note_kind mount_notes = {{"mounts.json", 1}, "mounts", "path"};

/* Which notes are meant, and what takes their place. */
struct note_edit {
	const struct note_kind *kind;
	const char *endpoint, *sandbox;
	json_t *fields; /* as for notes_set; NULL means all of the sandbox's */
};

static bool is_about(const json_t *note, const struct note_edit *edit)
{
	const char *key = edit->kind->key;
	return text_equals(json_get_string(note, "endpoint"), edit->endpoint) &&
	       text_equals(json_get_string(note, "sandbox"), edit->sandbox) &&
	       (!edit->fields ||
	        json_equal(json_object_get(note, key), json_object_get(edit->fields, key)));
}

static bool check_shape(const struct note_kind *kind, const json_t *root, struct error *error)
{
	const json_t *notes = json_object_get(root, kind->list);
	return !notes || json_is_array(notes) ||
	       state_file_damaged(&kind->file, "what it holds is not a list", error);
}

const json_t *notes_parse(struct call *call, const struct note_kind *kind,
                          const struct error *failure, const json_t *root)
{
	struct error error;
	if (failure || !check_shape(kind, root, &error)) {
		call_end(call, failure ? failure : &error);
		return NULL;
	}
	const struct note_edit ours = {kind, call_endpoint(call)->url, call->sandbox};
	const json_t *notes = json_object_get(root, kind->list);
	json_t *found = call_own_json(call, json_array());
	for (size_t i = 0; i < json_array_size(notes); i++)
		if (is_about(json_array_get(notes, i), &ours))
			json_array_append(found, json_array_get(notes, i));
	return found;
}

static bool apply(void *context, json_t *root, struct error *error)
{
	const struct note_edit *edit = context;
	const struct note_kind *kind = edit->kind;
	if (!check_shape(kind, root, error))
		return false;
	bool adds = json_object_size(edit->fields) > 1;
	if (adds && !json_object_get(root, kind->list))
		json_object_set_new(root, kind->list, json_array());
	json_t *notes = json_object_get(root, kind->list);
	for (size_t i = json_array_size(notes); i-- > 0;) {
		if (is_about(json_array_get(notes, i), edit))
			json_array_remove(notes, i);
	}
	if (adds) {
		json_t *note = json_pack("{so ss}", "endpoint", json_lossy_string(edit->endpoint),
		                         "sandbox", edit->sandbox);
		json_object_update(note, edit->fields);
		json_array_append_new(notes, note);
	}
	if (kind->limit && json_array_size(notes) > kind->limit)
		json_array_remove(notes, 0);
	return true;
}

void notes_set(struct call *call, const struct note_kind *kind, json_t *fields, state_changed *next)
{
	struct note_edit edit = {kind, call_endpoint(call)->url, call->sandbox,
	                         call_own_json(call, fields)};
	/* With no fields it would forget every note. */
	if (fields)
		stored_state_change(call, &kind->file, apply, call_keep(call, &edit, sizeof(edit)),
		                    next);
	else
		next(call,
		     &(struct error){ERROR_USAGE, "a name that is not UTF-8 cannot be noted"});
}

void notes_forget(const struct call *call, const struct note_kind *kind)
{
	struct scope *scope = scope_create(call->scope);
	struct note_edit *edit = scope_alloc(scope, sizeof(*edit));
	*edit = (struct note_edit){kind, scope_strdup(scope, call_endpoint(call)->url),
	                           scope_strdup(scope, call->sandbox)};
	stored_state_change_later(scope, &kind->file, apply, edit);
}
