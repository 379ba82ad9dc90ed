#include "local/snapshots.h"

#include "local/lifecycle.h"
#include "local/operation.h"
#include "local/snapshot_files.h"
#include "local/storage/settings.h"

/* The lock keeps the sandbox from being removed half way through. */
static bool save(struct local_operation *operation, struct folder *sandbox, const struct work *work)
{
	struct error *error = &operation->error;
	struct sandbox_options settings = {0};
	operation->snapshots = xcalloc(1, sizeof(*operation->snapshots));
	bool saved = lifecycle_lock(sandbox, work, error) &&
	             settings_read(sandbox, &settings, error) &&
	             lifecycle_check_directory(sandbox, &settings, error) &&
	             snapshot_files_save(operation->snapshot, sandbox,
	                                 settings_workspace(&settings, sandbox), work,
	                                 operation->snapshots, error);
	operation->snapshot_count = saved;
	sandbox_settings_finish(&settings);
	return saved;
}

static bool list(struct local_operation *operation, struct folder *unused, const struct work *work)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SNAPSHOT, &names, &operation->error);
	operation->snapshots = xcalloc(names.count + 1, sizeof(*operation->snapshots));
	for (size_t i = 0; i < names.count; i++)
		if (snapshot_files_describe(names.items[i],
		                            &operation->snapshots[operation->snapshot_count]))
			operation->snapshot_count++;
	strv_finish(&names);
	return listed;
}

static bool discard(struct local_operation *operation, struct folder *unused,
                    const struct work *work)
{
	return snapshot_files_remove(operation->snapshot, work, &operation->error);
}

void local_save_snapshot(struct scope *scope, const char *sandbox, const char *name,
                         local_snapshots_callback done, void *context)
{
	struct local_operation operation = {save, .snapshots_done = done, .name = sandbox,
	                                    .snapshot = name};
	operation_start(scope, &operation, context);
}

void local_list_snapshots(struct scope *scope, local_snapshots_callback done, void *context)
{
	operation_start(scope, &(struct local_operation){list, .snapshots_done = done}, context);
}

void local_remove_snapshot(struct scope *scope, const char *name, local_callback done,
                           void *context)
{
	operation_start(scope, &(struct local_operation){discard, done, .snapshot = name}, context);
}
