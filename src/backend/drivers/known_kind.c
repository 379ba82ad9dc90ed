#include "backend/drivers/known_kind.h"

#include "backend/wire/endpoint.h"
#include "base/log.h"
#include "base/text.h"
#include "loop/scope.h"
#include "store/state_file.h"

/* {"URL": "KIND"} */
static const struct state_file file = {"endpoint-kinds.json", 1};

struct kind_edit {
	const char *url;
	const char *kind;
};

const char *known_kind_read(struct call *call)
{
	struct error error;
	json_t *root = state_file_read(&file, &error);
	if (!root)
		log_debug("%s", error.cause);
	const char *kind =
		scope_strdup(call->scope, json_get_string(root, call_endpoint(call)->url));
	json_decref(root);
	return kind;
}

static bool apply(void *context, json_t *root, struct error *error)
{
	const struct kind_edit *edit = context;
	if (edit->kind)
		json_object_set_new(root, edit->url, json_string(edit->kind));
	else
		json_object_del(root, edit->url);
	return true;
}

void known_kind_write(struct call *call, const char *kind)
{
	struct kind_edit edit = {call_endpoint(call)->url, kind};
	struct error error;
	if (!text_equals(known_kind_read(call), kind) &&
	    !state_file_update(&file, apply, &edit, &error))
		log_debug("%s", error.cause);
}
