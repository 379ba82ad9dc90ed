/* The local driver at a distance: remote/far/local_calls.c makes these calls over there. */
#include <string.h>

#include "backend/drivers/agent/driver.h"
#include "backend/drivers/local/driver.h"
#include "backend/drivers/remote/driver.h"
#include "backend/drivers/remote/lending.h"
#include "backend/wire/api_error.h"
#include "backend/wire/request.h"
#include "base/text.h"

static struct remote_route route_to(const struct call *call, const char *sandbox)
{
	return (struct remote_route){remote_endpoint_of(call->backend)->machine, sandbox, true};
}

static void send_call(struct call *call);

/* The advice of src/local is for a machine that the user sits at. */
static void on_reply(struct call *call, const struct reply *reply)
{
	const struct far_call *far = call->state;
	if (!reply->error) {
		const json_t *items = api_list_of(call, reply->json, "items");
		if (items)
			far->handler(call, items);
		return;
	}
	if (lending_add_secret(call, reply->error, send_call))
		return;
	struct error error = *reply->error;
	if (error.kind == ERROR_UNSUPPORTED && strstr(error.next_step, "--no-isolation")) {
		error_wrap(&error, "endpoint \"%s\" cannot isolate a sandbox",
		           backend_name(call->backend));
		call->sandbox = MACHINE_SANDBOX;
		error_advise(&error,
		             "it needs a working bubblewrap; or use the machine itself, with no "
		             "isolation: dunemux new %s",
		             call_operand(call));
	}
	call_end(call, &error);
}

static void send_call(struct call *call)
{
	const struct far_call *far = call->state;
	struct request request = {"POST",
	                          "/local",
	                          .from_root = true,
	                          .json = json_incref(far->arguments),
	                          .may_fail = true,
	                          .may_be_silent = true};
	request_send(call, &request, on_reply);
}

static void connect_host(struct call *call)
{
	remote_connect(call, route_to(call, NULL), send_call);
}

/* Takes over `arguments`. That and `settings` may be NULL. */
static void call_with_settings(struct call *call, const char *action, json_t *arguments,
                               const struct sandbox_settings *settings, items_handler *handler)
{
	struct far_call far = {arguments ? arguments : json_object(), handler};
	json_t *encoded = settings ? sandbox_settings_to_json(settings, SETTINGS_OF_LOCAL) : NULL;
	json_object_update_new(far.arguments, json_pack("{ss ss* so*}", "action", action, "name",
	                                                call->sandbox, "settings", encoded));
	call_own_json(call, far.arguments);
	call->state = call_keep(call, &far, sizeof(far));
	lending_start(call, settings, connect_host);
}

static void call_there(struct call *call, const char *action, json_t *arguments,
                       items_handler *handler)
{
	call_with_settings(call, action, arguments, NULL, handler);
}

static void release_settings(void *settings)
{
	sandbox_settings_finish(settings);
}

/* Returns how many there are. */
static size_t read_sandboxes(struct call *call, const json_t *items, struct sandbox **sandboxes)
{
	size_t count = 0;
	*sandboxes = scope_alloc(call->scope, json_array_size(items) * sizeof(**sandboxes));
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		const char *name = json_get_string(item, "name");
		if (!name || !sandbox_name_check(name, &(struct error){0}))
			continue;
		json_t *report = json_object_get(item, "report");
		struct sandbox_settings *settings = scope_alloc(call->scope, sizeof(*settings));
		scope_on_destroy(call->scope, release_settings, settings);
		sandbox_settings_from_json(json_object_get(item, "settings"), SETTINGS_OF_LOCAL,
		                           settings);
		lending_filter_variables(call, &settings->environment);
		(*sandboxes)[count++] = (struct sandbox){
			name, json_get_flag(item, "running") ? SANDBOX_RUNNING : SANDBOX_STOPPED,
			*settings, .notice = call_printable(call, json_get_string(item, "notice")),
			.report = json_is_object(report) ? report : NULL};
	}
	return count;
}

static void return_sandboxes(struct call *call, const json_t *items)
{
	struct sandbox *sandboxes;
	size_t count = read_sandboxes(call, items, &sandboxes);
	sandboxes_sort(sandboxes, count);
	call_return_sandboxes(call, sandboxes, count);
}

static void return_sandbox(struct call *call, const json_t *items)
{
	struct sandbox *sandboxes;
	if (read_sandboxes(call, items, &sandboxes) == 1 &&
	    text_equals(sandboxes->name, call->sandbox))
		call_return_sandbox(call, sandboxes);
	else
		call_fail_bad_reply(call, "that sandbox");
}

static void return_nothing(struct call *call, const json_t *items)
{
	call_end(call, NULL);
}

static void list(struct call *call)
{
	call_there(call, "list", NULL, return_sandboxes);
}

static void find(struct call *call)
{
	call_there(call, "find", NULL, return_sandbox);
}

static void create(struct call *call, const struct sandbox_settings *settings)
{
	call_with_settings(call, "create", NULL, settings, return_sandbox);
}

static void change(struct call *call, const struct settings_edit *edit)
{
	json_t *arguments =
		json_pack("{so sb sb}", "unset", json_string_array(strv_items(&edit->unset)),
	                  "noNetwork", edit->no_network, "restart", edit->restart);
	call_with_settings(call, "change", arguments, &edit->set, return_sandbox);
}

static void report(struct call *call)
{
	call_there(call, "report", NULL, return_sandbox);
}

static void stop(struct call *call)
{
	call_there(call, "stop", NULL, return_nothing);
}

static void remove_sandbox(struct call *call)
{
	call_there(call, "remove", NULL, return_nothing);
}

static void return_snapshots(struct call *call, const json_t *items)
{
	size_t count = 0;
	struct snapshot *snapshots =
		scope_alloc(call->scope, json_array_size(items) * sizeof(*snapshots));
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		const char *name = json_get_string(item, "name");
		const char *sandbox = json_get_string(item, "sandbox");
		if (name && snapshot_name_check(name, &(struct error){0}))
			snapshots[count++] = (struct snapshot){
				name, call_printable(call, sandbox ? sandbox : ""),
				(uint64_t)json_get_integer(item, "size", 0, INT64_MAX, 0),
				(uint64_t)json_get_integer(item, "created", 0, INT64_MAX, 0)};
	}
	if (call->sandbox && count != 1)
		call_fail_bad_reply(call, "the new snapshot");
	else
		call_return_snapshots(call, snapshots, count);
}

static void save_snapshot(struct call *call, const char *name)
{
	call_there(call, "save-snapshot", json_pack("{ss}", "snapshot", name), return_snapshots);
}

static void list_snapshots(struct call *call)
{
	call_there(call, "list-snapshots", NULL, return_snapshots);
}

static void remove_snapshot(struct call *call, const char *name)
{
	call_there(call, "remove-snapshot", json_pack("{ss}", "snapshot", name), return_nothing);
}

static void return_traffic(struct call *call, const json_t *items)
{
	local_return_traffic(call, json_object_get(json_array_get(items, 0), "report"));
}

static void list_traffic(struct call *call)
{
	call_there(call, "list-traffic", NULL, return_traffic);
}

static void reach(struct call *call, operation *proceed)
{
	remote_connect(call, route_to(call, call->sandbox), proceed);
}

static const struct sandbox_operations sandbox_operations = {
	.list = list,
	.find = find,
	.create = create,
	.change = change,
	.report = report,
	.stop = stop,
	.remove = remove_sandbox,
};

static const struct snapshot_operations snapshot_operations = {save_snapshot, list_snapshots,
                                                               remove_snapshot};

static const struct network_operations network_operations = {list_traffic};

const struct driver ssh_driver = {
	.kind = "ssh",
	.settings = SETTINGS_OF_LOCAL,
	.capabilities = AGENT_CAPABILITIES | CAN_KEEP_FILES | HAS_MACHINE,
	.init = remote_init,
	.probe = remote_probe_machine,
	.sandboxes = &sandbox_operations,
	.snapshots = &snapshot_operations,
	.network = &network_operations,
	AGENT_OPERATIONS,
	.reach = reach,
};
