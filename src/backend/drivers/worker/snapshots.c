#include "backend/drivers/worker/operations.h"

static bool read_snapshot(struct call *call, const json_t *object, struct snapshot *snapshot)
{
	*snapshot = (struct snapshot){
		.name = worker_read_text(call, object, "name"),
		.sandbox = worker_read_text(call, object, "sandbox"),
		.size = (uint64_t)json_get_integer(object, "size", 0, INT64_MAX, 0),
		.created_ms = worker_read_time(object, "createdAt"),
		.expires_ms = worker_read_time(object, "expiresAt"),
	};
	return snapshot->name && snapshot->sandbox;
}

static void on_saved(struct call *call, const struct reply *reply)
{
	struct snapshot snapshot;
	if (read_snapshot(call, reply->json, &snapshot))
		call_return_snapshots(call, &snapshot, 1);
	else
		call_fail_bad_reply(call, "a snapshot");
}

DEFINE_LIST_HANDLER(on_listed, "snapshots", snapshot, read_snapshot, call_return_snapshots)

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
