#include "local/errand.h"

#include <stdlib.h>

#include "base/log.h"
#include "local/lifecycle.h"
#include "local/snapshot_files.h"
#include "proto/target.h"

struct errand_job {
	struct errand errand;
	struct sandbox_options wanted;
	bool succeeded;
};

static void run(void *data, const struct work *work)
{
	struct errand_job *job = data;
	struct errand *errand = &job->errand;
	if (!errand->name) {
		job->succeeded = errand->operation(errand, NULL, work);
	} else if (sandbox_name_check(errand->name, &errand->error)) {
		struct folder folder;
		folder_init(&folder, FOLDER_OF_SANDBOX, errand->name);
		job->succeeded = errand->operation(errand, &folder, work);
		folder_finish(&folder);
	}
}

static void report(void *context, void *data)
{
	const struct errand_job *job = data;
	const struct errand *errand = &job->errand;
	const struct error *error = job->succeeded ? NULL : &errand->error;
	if (error)
		log_debug("local: %s", error->cause);

	if (errand->done)
		errand->done(context, error);
	else if (errand->sandbox_done)
		errand->sandbox_done(context, error, error ? NULL : errand->sandboxes);
	else if (errand->list_done)
		errand->list_done(context, error, errand->sandboxes, errand->sandbox_count);
	else
		errand->snapshots_done(context, error, errand->snapshots, errand->snapshot_count);
}

static void release(void *data)
{
	struct errand_job *job = data;
	struct errand *errand = &job->errand;
	for (size_t i = 0; i < errand->sandbox_count; i++)
		lifecycle_release(&errand->sandboxes[i]);
	for (size_t i = 0; i < errand->snapshot_count; i++)
		snapshot_files_release(&errand->snapshots[i]);
	free(errand->sandboxes);
	free(errand->snapshots);
	free((char *)errand->name);
	free((char *)errand->snapshot);
	sandbox_settings_finish(&job->wanted);
	free(job);
}

void errand_start(struct scope *scope, const struct errand *errand, void *context)
{
	static const struct work_type type = {run, report, release};
	struct errand_job *job = xcalloc(1, sizeof(*job));
	job->errand = *errand;
	job->errand.name = xstrdup(errand->name);
	job->errand.snapshot = xstrdup(errand->snapshot);
	if (errand->wanted) {
		job->wanted = sandbox_settings_clone(errand->wanted);
		job->errand.wanted = &job->wanted;
	}
	work_start(scope, &type, job, context);
}
