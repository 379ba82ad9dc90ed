/* Where a driver has no operations for buckets, they are a setting of the sandbox. */
#include "backend/buckets.h"

#include <stdlib.h>
#include <string.h>

#include "backend/dispatch.h"
#include "base/text.h"
#include "loop/scope.h"

struct mount_request {
	struct bucket_mount mount; /* only its path, to unmount */
	bool unmounts;
};

static void on_changed(void *context, const struct error *error, const struct sandbox *sandbox)
{
	call_end(context, error);
}

const char *bucket_find(const struct strv *mounts, const char *path)
{
	size_t length = strcspn(path, "=");
	for (size_t i = 0; i < mounts->count; i++)
		if (strncmp(mounts->items[i], path, length) == 0 && mounts->items[i][length] == '=')
			return mounts->items[i];
	return NULL;
}

static void change_setting(struct call *call, const struct mount_request *request, const char *text)
{
	struct settings_edit edit = {0};
	if (request->unmounts)
		strv_pushf(&edit.unset, "mount=%s", request->mount.path);
	else
		strv_push(&edit.set.mounts, text);
	backend_change_sandbox(call->backend, call->scope, call->sandbox, &edit, on_changed, call);
	settings_edit_finish(&edit);
}

static void on_listed(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct call *call = context;
	const struct mount_request *request = call->state;
	const struct bucket_operations *operations = call->backend->driver->buckets;
	if (error) {
		call_end(call, error);
		return;
	}
	const char *path = request->mount.path, *had = bucket_find(&sandbox->settings.mounts, path);
	char *text = bucket_mount_format(&request->mount);
	if (request->unmounts && !had)
		call_fail_advising(call, ERROR_NOT_FOUND, "list them with: dunemux mount SANDBOX",
		                   "sandbox \"%s\" has no bucket at %s", call->sandbox, path);
	else if (!request->unmounts && had && !text_equals(had, text))
		call_fail_advising(call, ERROR_CONFLICT, "unmount that first",
		                   "sandbox \"%s\" has a bucket at %s already", call->sandbox,
		                   path);
	else if (!operations)
		change_setting(call, request, text);
	else if (request->unmounts)
		operations->unmount(call, path);
	else
		operations->mount(call, &request->mount);
	free(text);
}

static void run_change(struct call *call, const void *request)
{
	call->state = (void *)request;
	backend_list_buckets(call->backend, call->scope, call->sandbox, on_listed, call);
}

void backend_mount_bucket(struct backend *backend, struct scope *scope, const char *sandbox,
                          const struct bucket_mount *mount, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	struct mount_request request = {*mount};
	call_start(call, run_change, call_keep(call, &request, sizeof(request)));
}

void backend_unmount_bucket(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	struct mount_request request = {.unmounts = true};
	struct error error;
	if (bucket_mount_set_path(&request.mount, path, &error))
		call_start(call, run_change, call_keep(call, &request, sizeof(request)));
	else
		call_refuse(call, &error);
}

static void run_list(struct call *call, const void *unused)
{
	const struct driver *driver = call->backend->driver;
	if (driver->buckets)
		driver->buckets->list(call);
	else if (backend_honours(call->backend, setting_named("mount")) &&
	         !text_equals(call->sandbox, MACHINE_SANDBOX))
		driver->sandboxes->find(call);
	else
		call_fail_advising(call, ERROR_UNSUPPORTED, "copy the files in with: dunemux cp",
		                   "endpoint \"%s\" (%s) cannot mount a bucket there",
		                   call->backend->name, driver->kind);
}

void backend_list_buckets(struct backend *backend, struct scope *scope, const char *sandbox,
                          sandbox_done *done, void *context)
{
	struct call_listener listener = {.sandbox = done, .context = context};
	call_start(call_create(backend, scope, sandbox, listener), run_list, NULL);
}
