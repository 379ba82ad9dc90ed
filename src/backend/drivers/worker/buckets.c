#include <stdlib.h>

#include "backend/drivers/worker/operations.h"
#include "backend/wire/secrets.h"
#include "proto/bucket.h"

static const char *mounts_route(struct call *call)
{
	return route_format(call, "/v1/mounts/%s", call->sandbox);
}

static void request_mount(struct call *call, json_t *keys)
{
	const struct bucket_mount *mount = call->state;
	json_object_update_new(keys, json_pack("{ss ss ss ss sb}", "path", mount->path, "bucket",
	                                       mount->bucket, "prefix", mount->prefix, "url",
	                                       mount->url, "readOnly", mount->read_only));
	struct request request = {
		"POST",       mounts_route(call),    .from_root = true,
		.json = keys, .may_be_silent = true, .timeout_ms = WORKER_TIMEOUT_MS};
	request_send(call, &request, reply_ends_call);
}

static void mount_bucket(struct call *call, const struct bucket_mount *mount)
{
	call->state = call_keep(call, mount, sizeof(*mount));
	bucket_keys_find(call, request_mount);
}

static void unmount_bucket(struct call *call, const char *path)
{
	const char *route =
		route_format(call, "%s?path=%s", mounts_route(call), route_escape(call, path));
	struct request request = {"DELETE", route, .from_root = true, .may_be_silent = true,
	                          .timeout_ms = WORKER_TIMEOUT_MS};
	request_send(call, &request, reply_ends_call);
}

static void add_mount(struct call *call, const json_t *object, struct strv *mounts)
{
	const char *bucket = json_get_string(object, "bucket"),
		   *prefix = json_get_string(object, "prefix"),
		   *path = json_get_string(object, "path");
	struct bucket_mount mount;
	if (!bucket || !prefix || !path ||
	    !bucket_mount_init(&mount, route_format(call, "s3://%s%s", bucket, prefix), path,
	                       json_get_string(object, "url"), &(struct error){0}))
		return;
	mount.read_only = json_get_flag(object, "readOnly");
	char *text = bucket_mount_format(&mount);
	strv_push(mounts, text);
	free(text);
}

static void on_listed(struct call *call, const struct reply *reply)
{
	const json_t *array = api_list_of(call, reply->json, "mounts");
	if (!array)
		return;
	struct sandbox sandbox = {call->sandbox};
	for (size_t i = 0; i < json_array_size(array) && i < BUCKET_MOUNT_LIMIT; i++)
		add_mount(call, json_array_get(array, i), &sandbox.settings.mounts);
	call_return_sandbox(call, &sandbox);
	strv_finish(&sandbox.settings.mounts);
}

static void list_buckets(struct call *call)
{
	request_send(call, &(struct request){.route = mounts_route(call), .from_root = true},
	             on_listed);
}

const struct bucket_operations worker_bucket_operations = {mount_bucket, unmount_bucket,
                                                           list_buckets};
