/*
 * A bridge mounts with s3fs inside the sandbox. Only with `credentialProxy` does it keep the keys
 * out of there, and one that does not know that option would pass over it.
 */
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/script.h"
#include "backend/wire/bucket_keys.h"
#include "base/encoding.h"
#include "base/paths.h"
#include "proto/bucket.h"
#include "proto/json.h"

#define PROXY_OPTION "credentialProxy"

static void on_mounted(struct call *call, const struct reply *reply)
{
	if (reply->error && strstr(reply->error->cause, "ContainerProxy"))
		call_fail_advising(call, ERROR_UNSUPPORTED,
		                   "add this to its Worker, and deploy it again: "
		                   "export { ContainerProxy } from \"@cloudflare/sandbox\";",
		                   "this bridge cannot keep a bucket's keys out of the sandbox");
	else
		call_end(call, reply->error);
}

/* No route lists mounts, so each is named after its bucket in the sandbox's table of them. */
static void request_mount(struct call *call, json_t *keys)
{
	const struct bucket_mount *mount = call->state;
	struct buffer name = {0};
	buffer_printf(&name, "fsname=s3://%s", mount->bucket);
	percent_encode(&name, span_of(mount->prefix), "/");
	json_t *options = json_pack("{ss ss* sb sb so s[s]}", "endpoint",
	                            mount->url[0] ? mount->url : "https://s3.amazonaws.com",
	                            "prefix", mount->prefix[0] ? mount->prefix : NULL, "readOnly",
	                            mount->read_only, PROXY_OPTION, true, "credentials", keys,
	                            "s3fsOptions", buffer_text(&name));
	buffer_finish(&name);
	struct request request = {
		.method = "POST",
		.route = "/mount",
		.json = json_pack("{ss ss so}", "bucket", mount->bucket, "mountPath", mount->path,
	                          "options", options),
		.may_fail = true,
	};
	request_send(call, &request, on_mounted);
}

static void on_awake(void *context, const struct error *error, const struct sandbox *sandbox)
{
	if (error)
		call_end(context, error);
	else
		bucket_keys_find(context, request_mount);
}

static void on_described(struct call *call, const struct reply *reply)
{
	if (reply->error && reply->status == 0)
		call_end(call, reply->error);
	else if (reply->error ||
	         !memmem(reply->body.data, reply->body.length, PROXY_OPTION, strlen(PROXY_OPTION)))
		call_fail_advising(call, ERROR_UNSUPPORTED,
		                   "update its @cloudflare/sandbox, and export ContainerProxy",
		                   "this bridge has no " PROXY_OPTION
		                   ", and would put a bucket's keys in the sandbox");
	else
		backend_wake_sandbox(call->backend, call->scope, call->sandbox, on_awake, call);
}

static void mount_bucket(struct call *call, const struct bucket_mount *mount)
{
	if (path_within(mount->path, "/workspace")) {
		call_fail_advising(call, ERROR_USAGE, "choose a path such as /data",
		                   "on a bridge, backups would enter a bucket in /workspace");
		return;
	}
	call->state = call_keep(call, mount, sizeof(*mount));
	struct request request = {.route = "/v1/openapi.json", .from_root = true, .may_fail = true};
	request_send(call, &request, on_described);
}

/* s3fs has sent a file by the time that it is closed, and one that is open makes this fail. */
static void unmount_bucket(struct call *call, const char *path)
{
	struct request request = {.method = "POST",
	                          .route = "/unmount",
	                          .json = json_pack("{ss}", "mountPath", path)};
	request_send(call, &request, reply_ends_call);
}

/* Each line is "s3://BUCKET/PREFIX PATH TYPE OPTIONS ...". */
static void return_mounts(struct call *call, struct span table)
{
	struct sandbox sandbox = {call->sandbox};
	char *text = xstrndup(table.data, table.length), *lines = text;
	for (char *line;
	     sandbox.settings.mounts.count < BUCKET_MOUNT_LIMIT && (line = strsep(&lines, "\n"));) {
		const char *name = strsep(&line, " "), *path = strsep(&line, " ");
		struct buffer source = {0};
		if (line && strncmp(name, "s3://", strlen("s3://")) == 0 &&
		    percent_decode(&source, span_of(name)))
			strv_pushf(&sandbox.settings.mounts, "%s=%s%s", path, buffer_text(&source),
			           strstr(line, " ro,") ? ",read-only" : "");
		buffer_finish(&source);
	}
	free(text);
	call_return_sandbox(call, &sandbox);
	strv_finish(&sandbox.settings.mounts);
}

static void read_mounts(struct call *call, bool running)
{
	if (running)
		script_run(call, &(struct script_request){"cat /proc/mounts"}, return_mounts);
	else
		return_mounts(call, span_of(""));
}

static void list_buckets(struct call *call)
{
	api_ask_running(call, read_mounts);
}

const struct bucket_operations bridge_bucket_operations = {mount_bucket, unmount_bucket,
                                                           list_buckets};
