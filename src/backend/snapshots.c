#include "backend/snapshots.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

DEFINE_START_1(snapshots, save, const char *)
DEFINE_START_0(snapshots, list)
DEFINE_START_1(snapshots, remove, const char *)

static void start_with_name(struct call *call, const char *name,
                            void (*start)(struct call *call, const char *name))
{
	struct error error;
	if (snapshot_name_check(name, &error))
		start(call, scope_strdup(call->scope, name));
	else
		call_refuse(call, &error);
}

void backend_save_snapshot(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *name, snapshots_done *done, void *context)
{
	struct call_listener listener = {.snapshots = done, .context = context};
	start_with_name(call_create(backend, scope, sandbox, listener), name, start_save);
}

void backend_list_snapshots(struct backend *backend, struct scope *scope, snapshots_done *done,
                            void *context)
{
	struct call_listener listener = {.snapshots = done, .context = context};
	start_list(call_create(backend, scope, NULL, listener));
}

void backend_remove_snapshot(struct backend *backend, struct scope *scope, const char *name,
                             backend_done *done, void *context)
{
	start_with_name(call_begin(backend, scope, NULL, done, context), name, start_remove);
}
