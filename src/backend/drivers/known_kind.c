#include "backend/drivers/known_kind.h"

#include "backend/wire/endpoint.h"
#include "loop/scope.h"

const struct state_file known_kind_file = {"endpoint-kinds.json", 1, .unlocked = true};

struct kind_edit {
	const char *url;
	const char *kind;
};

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
	struct scope *scope = scope_create(call->scope);
	struct kind_edit *edit = scope_alloc(scope, sizeof(*edit));
	*edit = (struct kind_edit){scope_strdup(scope, call_endpoint(call)->url),
	                           scope_strdup(scope, kind)};
	stored_state_change_later(scope, &known_kind_file, apply, edit);
}
