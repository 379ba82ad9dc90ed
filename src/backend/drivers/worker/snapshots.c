#include "backend/drivers/worker/operations.h"

static bool read_snapshot(struct call *call, const json_t *object, void *item)
{
	struct snapshot *snapshot = item;
	*snapshot = (struct snapshot){
		.name = worker_read_text(call, object, "name"),
		.sandbox = worker_read_text(call, object, "sandbox"),
		.size = (uint64_t)json_get_integer(object, "size", 0, INT64_MAX, 0),
		.created_ms = worker_read_time(object, "createdAt"),
		.expires_ms = worker_read_time(object, "expiresAt"),
	};
	return snapshot->name && snapshot->sandbox;
}

/* A call that names a snapshot is answered with that one. */
static void on_snapshots(struct call *call, const struct reply *reply)
{
	size_t count;
	struct snapshot *snapshots = worker_read_items(call, reply, call->name ? NULL : "snapshots",
	                                               read_snapshot, sizeof(*snapshots), &count);
	if (snapshots)
		call_return_snapshots(call, snapshots, count);
}

static void save(struct call *call)
{
	struct request request = {
		.method = "POST",
		.route = "/snapshots",
		.json = json_pack("{s:s}", "name", call->name),
		.may_be_silent = true,
		.timeout_ms = WORKER_TIMEOUT_MS,
	};
	request_send(call, &request, on_snapshots);
}

static void list(struct call *call)
{
	request_send(call, &(struct request){.route = "/snapshots"}, on_snapshots);
}

static void forget(struct call *call)
{
	const char *route = route_format(call, "/snapshots/%s", route_escape(call, call->name));
	request_send(call, &(struct request){.method = "DELETE", .route = route}, reply_ends_call);
}

const struct snapshot_operations worker_snapshot_operations = {save, list, forget};
