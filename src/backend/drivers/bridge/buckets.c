/*
 * A bridge mounts with s3fs inside the sandbox. Only with `credentialProxy` does it keep the keys
 * out of there, and one that does not know that option would pass over it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/buckets.h"
#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/notes.h"
#include "backend/drivers/bridge/script.h"
#include "backend/wire/secrets.h"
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
		bucket_keys_find(call, request_mount);
}

/* The state of the calls below. Both lists are as bucket_mount_format writes them. */
struct bucket_call {
	struct strv noted;   /* on this machine */
	struct strv mounted; /* in the sandbox, and so with no URL */
	operation *next;
	struct bucket_mount mount; /* the one in hand */
	size_t restored;           /* how many of `noted` have been seen to */
	struct error failure;
};

static void release(void *context)
{
	struct bucket_call *state = context;
	strv_finish(&state->noted);
	strv_finish(&state->mounted);
}

static struct bucket_call *bucket_call_create(struct call *call)
{
	call->state = scope_alloc(call->scope, sizeof(struct bucket_call));
	scope_on_destroy(call->scope, release, call->state);
	return call->state;
}

/* The sandbox must be awake. `done` gets the call as its context. */
static void start_mounting(struct call *call, backend_done *done)
{
	struct call *own = call_begin(call->backend, call->scope, call->sandbox, done, call);
	own->state = &((struct bucket_call *)call->state)->mount;
	struct request request = {.route = "/v1/openapi.json", .from_root = true, .may_fail = true};
	request_send(own, &request, on_described);
}

static void on_loaded(struct call *call, const struct error *failure, json_t *root)
{
	struct bucket_call *state = call->state;
	const json_t *notes = notes_parse(call, &mount_notes, failure, root);
	if (!notes)
		return;
	for (size_t i = 0; i < json_array_size(notes); i++) {
		const char *text = json_get_string(json_array_get(notes, i), "mount");
		if (text)
			strv_push(&state->noted, text);
	}
	state->next(call);
}

static void read_noted(struct call *call, operation *next)
{
	((struct bucket_call *)call->state)->next = next;
	stored_state_load(call, &mount_notes.file, on_loaded);
}

/* Each line is "s3://BUCKET/PREFIX PATH TYPE OPTIONS ...". Any at a noted path counts. */
static void on_table(struct call *call, struct span table)
{
	struct bucket_call *state = call->state;
	char *text = xstrndup(table.data, table.length), *lines = text;
	strv_finish(&state->mounted);
	for (char *line;
	     state->mounted.count < BUCKET_MOUNT_LIMIT && (line = strsep(&lines, "\n"));) {
		const char *name = strsep(&line, " "), *path = strsep(&line, " ");
		struct buffer source = {0};
		if (line && strncmp(name, "s3://", strlen("s3://")) == 0 &&
		    percent_decode(&source, span_of(name)))
			strv_pushf(&state->mounted, "%s=%s%s", path, buffer_text(&source),
			           strstr(line, " ro,") ? ",read-only" : "");
		else if (line && bucket_find(&state->noted, path))
			strv_push(&state->mounted, bucket_find(&state->noted, path));
		buffer_finish(&source);
	}
	free(text);
	state->next(call);
}

static void read_table(struct call *call)
{
	script_run(call, &(struct script_request){"cat /proc/mounts"}, on_table);
}

static void read_table_if_running(struct call *call, bool running)
{
	(running ? read_table : ((struct bucket_call *)call->state)->next)(call);
}

static void read_mounted(struct call *call, operation *next)
{
	((struct bucket_call *)call->state)->next = next;
	api_ask_running(call, read_table_if_running);
}

static void note_mount(void *context, const struct error *error)
{
	struct call *call = context;
	const struct bucket_call *state = call->state;
	char *text = bucket_mount_format(&state->mount);
	if (error)
		call_end(call, error);
	else
		notes_set(call, &mount_notes,
		          json_pack("{ss ss}", "path", state->mount.path, "mount", text), call_end);
	free(text);
}

static void mount_unless_noted(struct call *call)
{
	const struct bucket_call *state = call->state;
	if (bucket_find(&state->noted, state->mount.path))
		call_end(call, NULL);
	else
		start_mounting(call, note_mount);
}

/* Waking has brought back those that are noted. */
static void on_awake(void *context, const struct error *error, const struct sandbox *sandbox)
{
	if (error)
		call_end(context, error);
	else
		read_noted(context, mount_unless_noted);
}

static void mount_bucket(struct call *call, const struct bucket_mount *mount)
{
	if (path_within(mount->path, "/workspace")) {
		call_fail_advising(call, ERROR_USAGE, "choose a path such as /data",
		                   "on a bridge, backups would enter a bucket in /workspace");
		return;
	}
	bucket_call_create(call)->mount = *mount;
	backend_wake_sandbox(call->backend, call->scope, call->sandbox, on_awake, call);
}

static void forget_mount(struct call *call, const struct reply *reply)
{
	const struct bucket_call *state = call->state;
	notes_set(call, &mount_notes, json_pack("{ss}", "path", state->mount.path), call_end);
}

/* s3fs has sent a file by the time that it is closed, and one that is open makes this fail. */
static void unmount_if_mounted(struct call *call)
{
	const struct bucket_call *state = call->state;
	if (!bucket_find(&state->mounted, state->mount.path)) {
		forget_mount(call, NULL);
		return;
	}
	struct request request = {.method = "POST",
	                          .route = "/unmount",
	                          .json = json_pack("{ss}", "mountPath", state->mount.path)};
	request_send(call, &request, forget_mount);
}

static void look_before_unmounting(struct call *call)
{
	read_mounted(call, unmount_if_mounted);
}

static void unmount_bucket(struct call *call, const char *path)
{
	struct bucket_mount *mount = &bucket_call_create(call)->mount;
	snprintf(mount->path, sizeof(mount->path), "%s", path);
	read_noted(call, look_before_unmounting);
}

static void return_mounts(struct call *call)
{
	struct bucket_call *state = call->state;
	for (size_t i = 0; i < state->mounted.count; i++) {
		if (!bucket_find(&state->noted, state->mounted.items[i]))
			strv_push(&state->noted, state->mounted.items[i]);
	}
	call_return_sandbox(call,
	                    &(struct sandbox){call->sandbox, .settings.mounts = state->noted});
}

static void add_mounted(struct call *call)
{
	read_mounted(call, return_mounts);
}

static void list_buckets(struct call *call)
{
	bucket_call_create(call);
	read_noted(call, add_mounted);
}

const struct bucket_operations bridge_bucket_operations = {mount_bucket, unmount_bucket,
                                                           list_buckets};

static void restore_next(struct call *call);

/* Another start may have mounted it meanwhile. */
static void fail_unless_mounted(struct call *call)
{
	struct bucket_call *state = call->state;
	if (bucket_find(&state->mounted, state->mount.path)) {
		restore_next(call);
		return;
	}
	error_wrap(&state->failure,
	           "the bucket at %s cannot be mounted again (`unmount` gives it up)",
	           state->mount.path);
	call_end(call, &state->failure);
}

static void on_restored_one(void *context, const struct error *error)
{
	struct call *call = context;
	struct bucket_call *state = call->state;
	if (!error) {
		restore_next(call);
		return;
	}
	state->failure = *error;
	state->next = fail_unless_mounted;
	read_table(call);
}

static void restore_next(struct call *call)
{
	struct bucket_call *state = call->state;
	while (state->restored < state->noted.count) {
		const char *text = state->noted.items[state->restored++];
		if (!bucket_find(&state->mounted, text) &&
		    bucket_mount_parse(text, &state->mount, &state->failure)) {
			start_mounting(call, on_restored_one);
			return;
		}
	}
	call_end(call, NULL);
}

static void restore_noted(struct call *call)
{
	struct bucket_call *state = call->state;
	state->next = restore_next;
	(state->noted.count > 0 ? read_table : restore_next)(call);
}

struct restoring {
	struct call *call;
	operation *proceed;
};

static void on_restored(void *context, const struct error *error)
{
	const struct restoring *restoring = context;
	if (error)
		call_end(restoring->call, error);
	else
		restoring->proceed(restoring->call);
}

void bridge_restore_buckets(struct call *call, operation *proceed)
{
	struct restoring restoring = {call, proceed};
	struct call *own = call_begin(call->backend, call->scope, call->sandbox, on_restored,
	                              call_keep(call, &restoring, sizeof(restoring)));
	bucket_call_create(own);
	read_noted(own, restore_noted);
}
