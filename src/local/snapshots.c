#include "local/snapshots.h"

#include "local/errand.h"
#include "local/lifecycle.h"
#include "local/settings.h"
#include "local/snapshot_files.h"

/* The lock keeps the sandbox from being removed half way through. */
static bool save(struct errand *errand, struct folder *sandbox, const struct work *work)
{
	struct error *error = &errand->error;
	struct sandbox_options settings = {0};
	errand->snapshots = xcalloc(1, sizeof(*errand->snapshots));
	bool saved = lifecycle_lock(sandbox, work, error) &&
	             settings_read(sandbox, &settings, error) &&
	             lifecycle_check_directory(sandbox, &settings, error) &&
	             snapshot_files_save(errand->snapshot, sandbox,
	                                 settings_workspace(&settings, sandbox), work,
	                                 errand->snapshots, error);
	errand->snapshot_count = saved;
	sandbox_settings_finish(&settings);
	return saved;
}

static bool list(struct errand *errand, struct folder *unused, const struct work *work)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SNAPSHOT, &names, &errand->error);
	errand->snapshots = xcalloc(names.count + 1, sizeof(*errand->snapshots));
	for (size_t i = 0; i < names.count; i++)
		if (snapshot_files_describe(names.items[i],
		                            &errand->snapshots[errand->snapshot_count]))
			errand->snapshot_count++;
	strv_finish(&names);
	return listed;
}

static bool discard(struct errand *errand, struct folder *unused, const struct work *work)
{
	return snapshot_files_remove(errand->snapshot, work, &errand->error);
}

void local_save_snapshot(struct scope *scope, const char *sandbox, const char *name,
                         local_snapshots_callback done, void *context)
{
	struct errand errand = {save, .snapshots_done = done, .name = sandbox, .snapshot = name};
	errand_start(scope, &errand, context);
}

void local_list_snapshots(struct scope *scope, local_snapshots_callback done, void *context)
{
	errand_start(scope, &(struct errand){list, .snapshots_done = done}, context);
}

void local_remove_snapshot(struct scope *scope, const char *name, local_callback done,
                           void *context)
{
	errand_start(scope, &(struct errand){discard, done, .snapshot = name}, context);
}
