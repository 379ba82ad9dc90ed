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

static void return_snapshots(struct call *call, const struct reply *reply, const char *key)
{
	size_t count;
	struct snapshot *snapshots =
		worker_read_items(call, reply, key, read_snapshot, sizeof(*snapshots), &count);
	if (snapshots)
		call_return_snapshots(call, snapshots, count);
}

static void on_saved(struct call *call, const struct reply *reply)
{
	return_snapshots(call, reply, NULL);
}

static void on_listed(struct call *call, const struct reply *reply)
{
	return_snapshots(call, reply, "snapshots");
}

static void save(struct call *call, const char *name)
{
	struct request request = {
		.method = "POST",
		.route = "/snapshots",
		.json = json_pack("{s:s}", "name", name),
		.may_be_silent = true,
		.timeout_ms = WORKER_TIMEOUT_MS,
	};
	request_send(call, &request, on_saved);
}

static void list(struct call *call)
{
	request_send(call, &(struct request){.route = "/snapshots"}, on_listed);
}

static void forget(struct call *call, const char *name)
{
	const char *route = route_format(call, "/snapshots/%s", route_escape(call, name));
	request_send(call, &(struct request){.method = "DELETE", .route = route}, reply_ends_call);
}

const struct snapshot_operations worker_snapshot_operations = {save, list, forget};
