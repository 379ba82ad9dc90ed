#include "backend/sandboxes.h"

#include <stdlib.h>
#include <string.h>

#include "backend/dispatch.h"
#include "base/text.h"
#include "loop/scope.h"

DEFINE_START_0(sandboxes, list)
DEFINE_START_0(sandboxes, follow)
DEFINE_START_0(sandboxes, stop)
DEFINE_START_0(sandboxes, remove)

const struct sandbox machine_itself = {MACHINE_SANDBOX, SANDBOX_RUNNING, {.no_isolation = true}};

const char *sandbox_state_name(enum sandbox_state state)
{
	static const char *const names[] = {
		[SANDBOX_UNKNOWN] = "unknown",
		[SANDBOX_STOPPED] = "stopped",
		[SANDBOX_RUNNING] = "running",
	};
	return names[state];
}

const char *sandbox_label(const struct sandbox_settings *settings)
{
	if (settings->no_isolation)
		return "not isolated";
	if (settings->network == SANDBOX_NETWORK_HOST)
		return "host network";
	if (settings->network == SANDBOX_NETWORK_NONE && sandbox_has_gateway(settings))
		return "allowed hosts only";
	return settings->network == SANDBOX_NETWORK_NONE ? "no network" : NULL;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct sandbox *)left)->name, ((const struct sandbox *)right)->name);
}

void sandboxes_sort(struct sandbox *sandboxes, size_t count)
{
	if (count > 0)
		qsort(sandboxes, count, sizeof(*sandboxes), compare_names);
}

static bool is_machine(const struct call *call)
{
	return text_equals(call->sandbox, MACHINE_SANDBOX);
}

/* The machine itself is always there, and has no settings to ask for. */
static void run_find(struct call *call, const void *unused)
{
	if (is_machine(call)) {
		call_return_sandbox(call, &machine_itself);
		return;
	}
	RUN_ENTRY(sandboxes, find, call)
}

void backend_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context)
{
	struct call_listener listener = {.sandboxes = done, .context = context};
	start_list(call_create(backend, scope, NULL, listener));
}

void backend_follow_sandboxes(struct backend *backend, struct scope *scope,
                              void (*changed)(void *context, struct span bytes), backend_done *done,
                              void *context)
{
	struct call_listener listener = {.plain = done, .data = changed, .context = context};
	start_follow(call_create(backend, scope, NULL, listener));
}

void backend_find_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	call_start(call, run_find, NULL);
}

static void run_report(struct call *call, const void *unused)
{
	const struct sandbox_operations *operations = call->backend->driver->sandboxes;
	if (operations && operations->report && !is_machine(call))
		operations->report(call);
	else
		run_find(call, NULL);
}

void backend_report_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	call_start(call, run_report, NULL);
}

bool backend_honours(const struct backend *backend, const struct setting *setting)
{
	return setting->endpoints == SETTINGS_OF_ALL ||
	       (backend->driver && setting->endpoints & backend->driver->settings);
}

bool backend_enforces(const struct backend *backend, const struct setting *setting)
{
	const struct driver *driver = backend->driver;
	return backend_honours(backend, setting) &&
	       !(driver && driver->lacks_means && driver->lacks_means(setting));
}

/* If not, the call has failed. */
static bool honours_all(struct call *call, const struct sandbox_settings *settings)
{
	static const char *const places[] = {
		[SETTINGS_OF_LOCAL] = "leave that out: it is for local sandboxes",
		[SETTINGS_OF_WORKER] = "leave that out: it is for the dunemux Worker",
		[SETTINGS_OF_BOTH] =
			"leave that out: it is for local sandboxes and the dunemux Worker",
	};
	const struct setting *setting = setting_table;
	while (setting->name && ((backend_honours(call->backend, setting) && !is_machine(call)) ||
	                         !setting_is_set(setting, settings)))
		setting++;
	if (setting->name && is_machine(call))
		call_fail_advising(call, ERROR_USAGE,
		                   "leave that out, or put a sandbox's name before the @",
		                   "the machine itself does not take --%s", setting->name);
	else if (setting->name)
		call_fail_advising(call, ERROR_UNSUPPORTED, places[setting->endpoints],
		                   "endpoint \"%s\" does not take --%s", call->backend->name,
		                   setting->name);
	return !setting->name;
}

static void run_create(struct call *call, const void *arguments)
{
	const struct driver *driver = call->backend->driver;
	if (!honours_all(call, arguments))
		return;
	if (driver->sandboxes && driver->sandboxes->create && !is_machine(call))
		driver->sandboxes->create(call, arguments);
	else
		run_find(call, NULL);
}

void backend_create_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            const struct sandbox_settings *settings, made_listener *made,
                            sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .made = made, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	struct sandbox_settings *copy = scope_alloc(call->scope, sizeof(*copy));
	if (settings)
		*copy = sandbox_settings_copy(call->scope, settings);
	call_start(call, run_create, copy);
}

static void run_change(struct call *call, const void *arguments)
{
	const struct settings_edit *edit = arguments;
	const struct sandbox_operations *operations = call->backend->driver->sandboxes;
	if (!operations || !operations->change)
		call_fail_advising(call, ERROR_UNSUPPORTED, "give the settings to a new sandbox",
		                   "endpoint \"%s\" cannot change a sandbox's settings",
		                   call->backend->name);
	else if (honours_all(call, &edit->set))
		operations->change(call, edit);
}

static void release_edit(void *edit)
{
	settings_edit_finish(edit);
}

void backend_change_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            const struct settings_edit *edit, sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	struct settings_edit *copy = scope_alloc(call->scope, sizeof(*copy));
	*copy = settings_edit_clone(edit);
	scope_on_destroy(call->scope, release_edit, copy);
	call_start(call, run_change, copy);
}

static void run_wake(struct call *call, const void *unused)
{
	const struct sandbox_operations *operations = call->backend->driver->sandboxes;
	if (operations && operations->report_waking)
		operations->report_waking(call);
	else
		call_return_sandbox(call, &(struct sandbox){call->sandbox});
}

void backend_wake_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	call->inside = call->wakes = true;
	call_start(call, run_wake, NULL);
}

void backend_stop_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, name, done, context);
	start_stop(call);
}

void backend_remove_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, name, done, context);
	start_remove(call);
}
