#include "client/manage/manage.h"

#include "client/core/changes.h"
#include "client/core/task.h"

struct listing {
	struct task task;
	sandboxes_done *sandboxes_done; /* one of these is set */
	jobs_done *jobs_done;
};

static void listing_failed(struct task *task, const struct error *error)
{
	struct listing *listing = (struct listing *)task;
	if (listing->sandboxes_done)
		listing->sandboxes_done(task->context, error, NULL, 0);
	else
		listing->jobs_done(task->context, error, NULL, 0);
}

/* A listing is the backend's own call: the task is needed only to report an unknown endpoint. */
static struct backend *listing_backend(struct client *client, struct scope *scope,
                                       const char *endpoint, sandboxes_done *on_sandboxes,
                                       jobs_done *on_jobs, void *context)
{
	struct error error;
	struct backend *backend = client_endpoint(client, endpoint, &error);
	if (backend)
		return backend;

	struct listing *listing =
		task_create(client, scope, sizeof(*listing), listing_failed, context);
	listing->sandboxes_done = on_sandboxes;
	listing->jobs_done = on_jobs;
	task_fail_soon(&listing->task, &error);
	return NULL;
}

void client_list_sandboxes(struct client *client, struct scope *scope, const char *endpoint,
                           sandboxes_done *done, void *context)
{
	struct backend *backend = listing_backend(client, scope, endpoint, done, NULL, context);
	if (backend)
		backend_list_sandboxes(backend, scope, done, context);
}

void client_list_jobs(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      jobs_done *done, void *context)
{
	struct backend *backend =
		listing_backend(client, scope, sandbox->endpoint, NULL, done, context);
	if (backend)
		backend_list_jobs(backend, scope, sandbox->name, done, context);
}

struct change {
	struct task task;
	backend_done *done;
};

static void change_failed(struct task *task, const struct error *error)
{
	((struct change *)task)->done(task->context, error);
}

/* NULL if there is no such endpoint, which `done` will hear of. */
static struct task *change_begin(struct client *client, struct scope *scope,
                                 const struct sandbox_ref *sandbox, backend_done *done,
                                 void *context)
{
	struct change *change = task_create(client, scope, sizeof(*change), change_failed, context);
	change->done = done;
	return task_aim(&change->task, sandbox->endpoint, sandbox->name) ? &change->task : NULL;
}

static void change_end(void *context, const struct error *error)
{
	struct change *change = context;
	struct task *task = &change->task;
	/* A failure too says that what is shown may be out of date. */
	client_announce_change(task->client, &task->sandbox);
	scope_detach(task->scope);
	change->done(task->context, error);
	scope_destroy(task->scope);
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
		backend_remove_sandbox(task->backend, task->scope, sandbox->name, change_end, task);
}
