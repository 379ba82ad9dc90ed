/* Each call runs on a thread, since locks, disks and dying processes all take their time. */
#include "local/local.h"

#include <stdlib.h>

#include "base/log.h"
#include "local/operation.h"

struct local_job {
	struct local_operation operation;
	/* One is set. */
	local_callback done;
	local_sandbox_callback sandbox_done;
	local_list_callback list_done;
	local_snapshots_callback snapshots_done;
	local_made_callback made; /* may be NULL */
	struct sandbox_settings wanted;
	bool succeeded;
};

static void run(void *data, const struct work *work)
{
	struct local_job *job = data;
	job->succeeded = operation_perform(&job->operation, work);
}

static void report(void *context, void *data)
{
	const struct local_job *job = data;
	const struct local_operation *operation = &job->operation;
	const struct error *error = job->succeeded ? NULL : &operation->error;
	size_t count = error ? 0 : operation->count;
	if (error)
		log_debug("local: %s", error->cause);

	if (job->done)
		job->done(context, error);
	else if (job->sandbox_done)
		job->sandbox_done(context, error, error ? NULL : operation->sandboxes);
	else if (job->list_done)
		job->list_done(context, error, operation->sandboxes, count);
	else
		job->snapshots_done(context, error, operation->snapshots, count);
}

/* The thread has made a new sandbox, and from now on only reads its settings. */
static void report_made(void *context, void *data)
{
	const struct local_job *job = data;
	if (job->made)
		job->made(context, &job->operation.sandboxes->settings);
}

static void release(void *data)
{
	struct local_job *job = data;
	operation_free_results(&job->operation);
	free((char *)job->operation.name);
	free((char *)job->operation.snapshot);
	sandbox_settings_finish(&job->wanted);
	settings_edit_finish(&job->operation.edit);
	free(job);
}

/* Copies the job, with its arguments. */
static void submit(struct scope *scope, struct local_job given, void *context)
{
	static const struct work_type type = {run, report, release, .milestone = report_made};
	struct local_job *job = xmalloc(sizeof(*job));
	*job = given;
	job->operation.name = xstrdup(given.operation.name);
	job->operation.snapshot = xstrdup(given.operation.snapshot);
	if (given.operation.wanted) {
		job->wanted = sandbox_settings_clone(given.operation.wanted);
		job->operation.wanted = &job->wanted;
	}
	work_start(scope, &type, job, context);
}

void local_list(struct scope *scope, local_list_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_LIST}, .list_done = done}, context);
}

void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_FIND, name}, .sandbox_done = done}, context);
}

void local_start(struct scope *scope, const char *name, const struct sandbox_settings *wanted,
                 local_sandbox_callback done, void *context)
{
	local_create(scope, name, wanted, NULL, done, context);
}

void local_create(struct scope *scope, const char *name, const struct sandbox_settings *wanted,
                  local_made_callback made, local_sandbox_callback done, void *context)
{
	struct local_job job = {
		{LOCAL_START, name, .wanted = wanted}, .sandbox_done = done, .made = made};
	submit(scope, job, context);
}

void local_change(struct scope *scope, const char *name, const struct settings_edit *edit,
                  local_sandbox_callback done, void *context)
{
	struct local_operation change = {LOCAL_CHANGE, name, .edit = settings_edit_clone(edit)};
	submit(scope, (struct local_job){change, .sandbox_done = done}, context);
}

void local_report(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_REPORT, name}, .sandbox_done = done}, context);
}

void local_list_traffic(struct scope *scope, const char *name, local_sandbox_callback done,
                        void *context)
{
	submit(scope, (struct local_job){{LOCAL_LIST_TRAFFIC, name}, .sandbox_done = done},
	       context);
}

void local_stop(struct scope *scope, const char *name, local_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_STOP, name}, done}, context);
}

void local_remove(struct scope *scope, const char *name, local_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_REMOVE, name}, done}, context);
}

void local_check(struct scope *scope, const struct sandbox_settings *settings,
                 local_sandbox_callback done, void *context)
{
	submit(scope,
	       (struct local_job){{LOCAL_CHECK, "check", .wanted = settings}, .sandbox_done = done},
	       context);
}

void local_save_snapshot(struct scope *scope, const char *sandbox, const char *name,
                         local_snapshots_callback done, void *context)
{
	struct local_job job = {{LOCAL_SAVE_SNAPSHOT, sandbox, name}, .snapshots_done = done};
	submit(scope, job, context);
}

void local_list_snapshots(struct scope *scope, local_snapshots_callback done, void *context)
{
	submit(scope, (struct local_job){{LOCAL_LIST_SNAPSHOTS}, .snapshots_done = done}, context);
}

void local_remove_snapshot(struct scope *scope, const char *name, local_callback done,
                           void *context)
{
	submit(scope, (struct local_job){{LOCAL_REMOVE_SNAPSHOT, .snapshot = name}, done}, context);
}
