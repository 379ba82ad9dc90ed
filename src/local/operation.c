#include "local/operation.h"

#include <stdlib.h>

#include "base/log.h"
#include "local/lifecycle.h"
#include "local/snapshot_files.h"
#include "proto/target.h"

struct operation_job {
	struct local_operation operation;
	struct sandbox_options wanted;
	bool succeeded;
};

static void run(void *data, const struct work *work)
{
	struct operation_job *job = data;
	struct local_operation *operation = &job->operation;
	if (!operation->name) {
		job->succeeded = operation->perform(operation, NULL, work);
	} else if (sandbox_name_check(operation->name, &operation->error)) {
		struct folder folder;
		folder_init(&folder, FOLDER_OF_SANDBOX, operation->name);
		job->succeeded = operation->perform(operation, &folder, work);
		folder_finish(&folder);
	}
}

static void report(void *context, void *data)
{
	const struct operation_job *job = data;
	const struct local_operation *operation = &job->operation;
	const struct error *error = job->succeeded ? NULL : &operation->error;
	if (error)
		log_debug("local: %s", error->cause);

	if (operation->done)
		operation->done(context, error);
	else if (operation->sandbox_done)
		operation->sandbox_done(context, error, error ? NULL : operation->sandboxes);
	else if (operation->list_done)
		operation->list_done(context, error, operation->sandboxes,
		                     operation->sandbox_count);
	else
		operation->snapshots_done(context, error, operation->snapshots,
		                          operation->snapshot_count);
}

static void release(void *data)
{
	struct operation_job *job = data;
	struct local_operation *operation = &job->operation;
	for (size_t i = 0; i < operation->sandbox_count; i++)
		lifecycle_release(&operation->sandboxes[i]);
	for (size_t i = 0; i < operation->snapshot_count; i++)
		snapshot_files_release(&operation->snapshots[i]);
	free(operation->sandboxes);
	free(operation->snapshots);
	free((char *)operation->name);
	free((char *)operation->snapshot);
	sandbox_settings_finish(&job->wanted);
	free(job);
}

void operation_start(struct scope *scope, const struct local_operation *operation, void *context)
{
	static const struct work_type type = {run, report, release};
	struct operation_job *job = xcalloc(1, sizeof(*job));
	job->operation = *operation;
	job->operation.name = xstrdup(operation->name);
	job->operation.snapshot = xstrdup(operation->snapshot);
	if (operation->wanted) {
		job->wanted = sandbox_settings_clone(operation->wanted);
		job->operation.wanted = &job->wanted;
	}
	work_start(scope, &type, job, context);
}
