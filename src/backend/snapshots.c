#include "backend/snapshots.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

static void start_with_name(struct call *call, const char *name, operation *const *entry)
{
	struct error error;
	call->name = scope_strdup(call->scope, name);
	if (snapshot_name_check(name, &error))
		call_start(call, entry);
	else
		call_refuse(call, &error);
}

void backend_save_snapshot(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *name, snapshots_done *done, void *context)
{
	struct call_listener listener = {.snapshots = done, .context = context};
	start_with_name(call_create(backend, scope, sandbox, listener), name,
	                &backend->snapshots.save);
}

void backend_list_snapshots(struct backend *backend, struct scope *scope, snapshots_done *done,
                            void *context)
{
	struct call_listener listener = {.snapshots = done, .context = context};
	call_start(call_create(backend, scope, NULL, listener), &backend->snapshots.list);
}

void backend_remove_snapshot(struct backend *backend, struct scope *scope, const char *name,
                             backend_done *done, void *context)
{
	start_with_name(call_begin(backend, scope, NULL, done, context), name,
	                &backend->snapshots.remove);
}
