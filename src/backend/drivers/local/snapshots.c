#include "local/snapshots.h"
#include "backend/drivers/local/driver.h"

static void on_snapshots(void *context, const struct error *error,
                         const struct local_snapshot *locals, size_t count)
{
	struct call *call = context;
	if (error) {
		call_end(call, error);
		return;
	}
	struct snapshot *snapshots = scope_alloc(call->scope, count * sizeof(*snapshots));
	for (size_t i = 0; i < count; i++)
		snapshots[i] = (struct snapshot){locals[i].name, locals[i].sandbox, locals[i].size,
		                                 locals[i].created_ms};
	call_return_snapshots(call, snapshots, count);
}

static void save(struct call *call, const char *name)
{
	local_save_snapshot(call->scope, call->sandbox, name, on_snapshots, call);
}

static void list(struct call *call)
{
	local_list_snapshots(call->scope, on_snapshots, call);
}

static void remove_snapshot(struct call *call, const char *name)
{
	local_remove_snapshot(call->scope, name, local_end_call, call);
}

const struct snapshot_operations local_snapshot_operations = {save, list, remove_snapshot};
