#include "client/manage/manage.h"

#include "client/changes/folders.h"
#include "client/changes/prepare.h"
#include "client/core/announcements.h"
#include "client/core/task.h"

/* One of the callbacks is set. */
struct managed_call {
	struct task task;
	backend_done *done;
	sandbox_done *sandbox_done;
	sandboxes_done *sandboxes_done;
	jobs_done *jobs_done;
	snapshots_done *snapshots_done;
};

static void report_call(struct task *task, const struct error *error)
{
	struct managed_call *call = (struct managed_call *)task;
	if (call->done)
		call->done(task->context, error);
	else if (call->sandbox_done)
		call->sandbox_done(task->context, error, NULL);
	else if (call->sandboxes_done)
		call->sandboxes_done(task->context, error, NULL, 0);
	else if (call->jobs_done)
		call->jobs_done(task->context, error, NULL, 0);
	else
		call->snapshots_done(task->context, error, NULL, 0);
}

static struct task *call_create(struct client *client, struct scope *scope,
                                struct managed_call callbacks, void *context)
{
	struct managed_call *call = task_create(client, scope, sizeof(*call), report_call, context);
	callbacks.task = call->task;
	*call = callbacks;
	return &call->task;
}

/* For a call that goes straight to the backend. If there is none, the callback will hear why. */
static struct backend *backend_for(struct client *client, struct scope *scope, const char *endpoint,
                                   struct managed_call callbacks, void *context)
{
	struct error error;
	struct backend *backend = client_endpoint(client, endpoint, &error);
	if (!backend)
		task_fail_soon(call_create(client, scope, callbacks, context), &error);
	return backend;
}

void client_list_sandboxes(struct client *client, struct scope *scope, const char *endpoint,
                           sandboxes_done *done, void *context)
{
	struct managed_call callbacks = {.sandboxes_done = done};
	struct backend *backend = backend_for(client, scope, endpoint, callbacks, context);
	if (backend)
		folders_list_sandboxes(backend, scope, done, context);
}

void client_list_jobs(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      jobs_done *done, void *context)
{
	struct managed_call callbacks = {.jobs_done = done};
	struct backend *backend = backend_for(client, scope, sandbox->endpoint, callbacks, context);
	if (backend)
		backend_list_jobs(backend, scope, sandbox->name, done, context);
}

void client_list_snapshots(struct client *client, struct scope *scope, const char *endpoint,
                           snapshots_done *done, void *context)
{
	struct managed_call callbacks = {.snapshots_done = done};
	struct backend *backend = backend_for(client, scope, endpoint, callbacks, context);
	if (backend)
		backend_list_snapshots(backend, scope, done, context);
}

void client_remove_snapshot(struct client *client, struct scope *scope, const char *endpoint,
                            const char *name, backend_done *done, void *context)
{
	struct managed_call callbacks = {.done = done};
	struct backend *backend = backend_for(client, scope, endpoint, callbacks, context);
	if (backend)
		backend_remove_snapshot(backend, scope, name, done, context);
}

/* NULL if there is no such endpoint, which `done` will hear of. */
static struct task *change_begin(struct client *client, struct scope *scope,
                                 const struct sandbox_ref *sandbox, backend_done *done,
                                 void *context)
{
	struct task *task =
		call_create(client, scope, (struct managed_call){.done = done}, context);
	return task_aim(task, sandbox->endpoint, sandbox->name) ? task : NULL;
}

static void change_end(void *context, const struct error *error)
{
	struct task *task = context;
	/* A failure too says that what is shown may be out of date. */
	client_announce_change(task->client, &task->sandbox);
	task_end(task, error);
}

void client_signal_job(struct client *client, struct scope *scope, const struct job_ref *job,
                       int signal, backend_done *done, void *context)
{
	struct job_address address = job_ref_address(job);
	struct task *task = change_begin(client, scope, &job->sandbox, done, context);
	if (task)
		backend_signal_job(task->backend, task->scope, &address, signal, change_end, task);
}

void client_signal_pid(struct client *client, struct scope *scope,
                       const struct sandbox_ref *sandbox, int pid, int signal, backend_done *done,
                       void *context)
{
	struct task *task = change_begin(client, scope, sandbox, done, context);
	if (task)
		backend_signal_pid(task->backend, task->scope, sandbox->name, pid, signal,
		                   change_end, task);
}

void client_mount_bucket(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, const struct bucket_mount *mount,
                         backend_done *done, void *context)
{
	struct task *task = change_begin(client, scope, sandbox, done, context);
	if (task)
		backend_mount_bucket(task->backend, task->scope, sandbox->name, mount, change_end,
		                     task);
}

void client_unmount_bucket(struct client *client, struct scope *scope,
                           const struct sandbox_ref *sandbox, const char *path, backend_done *done,
                           void *context)
{
	struct task *task = change_begin(client, scope, sandbox, done, context);
	if (task)
		backend_unmount_bucket(task->backend, task->scope, sandbox->name, path, change_end,
		                       task);
}

void client_list_buckets(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, sandbox_done *done, void *context)
{
	struct managed_call callbacks = {.sandbox_done = done};
	struct backend *backend = backend_for(client, scope, sandbox->endpoint, callbacks, context);
	if (backend)
		backend_list_buckets(backend, scope, sandbox->name, done, context);
}

void client_end_job(struct client *client, struct scope *scope, const struct job_ref *job,
                    backend_done *done, void *context)
{
	struct job_address address = job_ref_address(job);
	struct task *task = change_begin(client, scope, &job->sandbox, done, context);
	if (task)
		backend_end_job(task->backend, task->scope, &address, change_end, task);
}

void client_rename_job(struct client *client, struct scope *scope, const struct job_ref *job,
                       const char *name, backend_done *done, void *context)
{
	struct job_address address = job_ref_address(job);
	struct task *task = change_begin(client, scope, &job->sandbox, done, context);
	if (!task)
		return;

	struct error error;
	if (job_name_check(name, &error))
		backend_rename_job(task->backend, task->scope, &address, name, change_end, task);
	else
		task_fail_soon(task, &error);
}

static void forget_copy(void *context, const struct error *error)
{
	struct task *task = context;
	if (error)
		change_end(task, error);
	else
		client_forget_copy(task->scope, &task->sandbox, change_end, task);
}

void client_end_sandbox(struct client *client, struct scope *scope,
                        const struct sandbox_ref *sandbox, enum sandbox_action action,
                        backend_done *done, void *context)
{
	struct task *task = change_begin(client, scope, sandbox, done, context);
	if (!task)
		return;
	if (action == SANDBOX_STOP)
		backend_stop_sandbox(task->backend, task->scope, sandbox->name, change_end, task);
	else
		backend_remove_sandbox(task->backend, task->scope, sandbox->name, forget_copy,
		                       task);
}

static void sandbox_changed(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct managed_call *call = context;
	struct task *task = &call->task;
	client_announce_change(task->client, &task->sandbox);
	scope_detach(task->scope);
	call->sandbox_done(task->context, error, sandbox);
	scope_destroy(task->scope);
}

void client_change_sandbox(struct client *client, struct scope *scope,
                           const struct sandbox_ref *sandbox, const struct settings_edit *edit,
                           sandbox_done *done, void *context)
{
	struct task *task =
		call_create(client, scope, (struct managed_call){.sandbox_done = done}, context);
	if (task_aim(task, sandbox->endpoint, sandbox->name))
		backend_change_sandbox(task->backend, task->scope, sandbox->name, edit,
		                       sandbox_changed, task);
}

static void snapshot_saved(void *context, const struct error *error,
                           const struct snapshot *snapshots, size_t count)
{
	change_end(context, error);
}

void client_save_snapshot(struct client *client, struct scope *scope,
                          const struct sandbox_ref *sandbox, const char *name, backend_done *done,
                          void *context)
{
	struct task *task = change_begin(client, scope, sandbox, done, context);
	if (task)
		backend_save_snapshot(task->backend, task->scope, sandbox->name, name,
		                      snapshot_saved, task);
}
