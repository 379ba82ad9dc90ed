#include "remote/far/local_calls.h"

#include "base/text.h"
#include "local/snapshots.h"
#include "store/named_secrets.h"

struct local_call {
	const char *name, *snapshot; /* never NULL */
	struct settings_edit edit;   /* `set` is also what a new sandbox wants */
};

static json_t *sandbox_to_json(struct routed_request *request, const struct local_sandbox *sandbox)
{
	const char *notice = sandbox->notice;
	return json_pack("{ss sb so so* sO*}", "name", sandbox->name, "running", sandbox->running,
	                 "settings",
	                 sandbox_settings_to_json(&sandbox->settings, SETTINGS_OF_LOCAL), "notice",
	                 notice ? json_lossy_string(routed_request_reword(request, notice)) : NULL,
	                 "report", sandbox->report);
}

static void reply_items(struct routed_request *request, const struct error *error, json_t *items)
{
	if (!error) {
		routed_request_reply(request, json_pack("{so}", "items", items));
		return;
	}
	json_decref(items);
	routed_request_fail(request, error);
}

static void on_done(void *context, const struct error *error)
{
	reply_items(context, error, json_array());
}

static void on_listed(void *context, const struct error *error,
                      const struct local_sandbox *sandboxes, size_t count)
{
	json_t *items = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(items, sandbox_to_json(context, &sandboxes[i]));
	reply_items(context, error, items);
}

static void on_found(void *context, const struct error *error, const struct local_sandbox *sandbox)
{
	on_listed(context, error, sandbox, error ? 0 : 1);
}

static void on_snapshots(void *context, const struct error *error,
                         const struct local_snapshot *snapshots, size_t count)
{
	json_t *items = json_array();
	for (const struct local_snapshot *each = snapshots; count > 0; each++, count--)
		json_array_append_new(items,
		                      json_pack("{ss ss* sI sI}", "name", each->name, "sandbox",
		                                each->sandbox, "size", (json_int_t)each->size,
		                                "created", (json_int_t)each->created_ms));
	reply_items(context, error, items);
}

static void perform(struct routed_request *request, const char *action)
{
	struct scope *scope = request->scope;
	const struct local_call *call = request->state;
	if (text_equals(action, "list"))
		local_list(scope, on_listed, request);
	else if (text_equals(action, "find"))
		local_find(scope, call->name, on_found, request);
	else if (text_equals(action, "create"))
		local_start(scope, call->name, &call->edit.set, on_found, request);
	else if (text_equals(action, "change"))
		local_change(scope, call->name, &call->edit, on_found, request);
	else if (text_equals(action, "report"))
		local_report(scope, call->name, on_found, request);
	else if (text_equals(action, "list-traffic"))
		local_list_traffic(scope, call->name, on_found, request);
	else if (text_equals(action, "stop"))
		local_stop(scope, call->name, on_done, request);
	else if (text_equals(action, "remove"))
		local_remove(scope, call->name, on_done, request);
	else if (text_equals(action, "save-snapshot"))
		local_save_snapshot(scope, call->name, call->snapshot, on_snapshots, request);
	else if (text_equals(action, "list-snapshots"))
		local_list_snapshots(scope, on_snapshots, request);
	else if (text_equals(action, "remove-snapshot"))
		local_remove_snapshot(scope, call->snapshot, on_done, request);
	else
		routed_request_fail(request, &(struct error){ERROR_PROTOCOL, "no such action"});
}

static void release(void *context)
{
	settings_edit_finish(&((struct local_call *)context)->edit);
}

static const char *keep_string(struct scope *scope, const json_t *object, const char *key)
{
	const char *text = json_get_string(object, key);
	return scope_strdup(scope, text ? text : "");
}

static void take_back(void *loan)
{
	named_secret_take_back(loan);
}

/* For as long as the call lasts. */
static void borrow_secrets(struct scope *scope, json_t *values)
{
	const char *name;
	const json_t *value;
	json_object_foreach (values, name, value)
		if (json_is_string(value))
			scope_on_destroy(scope, take_back,
			                 named_secret_lend(name, json_string_value(value)));
}

void local_call_start(struct routed_request *request, struct span body)
{
	json_t *arguments = json_parse(body);
	struct local_call *call = request->state = scope_alloc(request->scope, sizeof(*call));
	scope_on_destroy(request->scope, release, call);
	call->name = keep_string(request->scope, arguments, "name");
	call->snapshot = keep_string(request->scope, arguments, "snapshot");
	call->edit.no_network = json_get_flag(arguments, "noNetwork");
	call->edit.restart = json_get_flag(arguments, "restart");
	json_get_strings(arguments, "unset", &call->edit.unset);
	borrow_secrets(request->scope, json_object_get(arguments, "secrets"));
	/* One that was passed over could be a restriction. */
	const json_t *settings = json_object_get(arguments, "settings");
	if (settings && sandbox_settings_from_json(settings, SETTINGS_OF_LOCAL, &call->edit.set) !=
	                        json_object_size(settings))
		routed_request_fail(
			request, &(struct error){ERROR_PROTOCOL, "a setting was not understood"});
	else
		perform(request, json_get_string(arguments, "action"));
	json_decref(arguments);
}
