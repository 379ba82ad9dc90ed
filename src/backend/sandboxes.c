#include "backend/sandboxes.h"

#include <stdlib.h>
#include <string.h>

#include "backend/dispatch.h"
#include "loop/scope.h"

const char *sandbox_state_name(enum sandbox_state state)
{
	static const char *const names[] = {
		[SANDBOX_UNKNOWN] = "unknown",
		[SANDBOX_STOPPED] = "stopped",
		[SANDBOX_RUNNING] = "running",
	};
	return names[state];
}

const char *sandbox_label(const struct sandbox_options *options)
{
	if (options->no_isolation)
		return "not isolated";
	if (options->network == SANDBOX_NETWORK_HOST)
		return "host network";
	if (options->network == SANDBOX_NETWORK_NONE && options->allowed_hosts.count > 0)
		return "allowed hosts only";
	return options->network == SANDBOX_NETWORK_NONE ? "no network" : NULL;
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

static void start_if_named_well(struct call *call, operation *const *entry)
{
	struct error error;
	if (sandbox_name_check(call->sandbox, &error))
		call_start(call, entry);
	else
		call_refuse(call, &error);
}

void backend_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context)
{
	struct call_listener listener = {.sandboxes = done, .context = context};
	call_start(call_create(backend, scope, NULL, listener), &backend->sandboxes.list);
}

void backend_find_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	start_if_named_well(call_create(backend, scope, name, listener), &backend->sandboxes.find);
}

void backend_create_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            const struct sandbox_options *options, sandbox_done *done,
                            void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	struct call *call = call_create(backend, scope, name, listener);
	if (options)
		call->sandbox_options = sandbox_options_copy(call->scope, options);
	start_if_named_well(call, &backend->sandboxes.create);
}

void backend_stop_sandbox(struct backend *backend, struct scope *scope, const char *name,
                          backend_done *done, void *context)
{
	start_if_named_well(call_begin(backend, scope, name, done, context),
	                    &backend->sandboxes.stop);
}

void backend_remove_sandbox(struct backend *backend, struct scope *scope, const char *name,
                            backend_done *done, void *context)
{
	start_if_named_well(call_begin(backend, scope, name, done, context),
	                    &backend->sandboxes.remove);
}
