#include "local/operation.h"

#include <stdlib.h>

#include "local/change.h"
#include "local/launch/gateway.h"
#include "local/lifecycle.h"
#include "local/report.h"
#include "local/snapshot_files.h"
#include "local/storage/settings.h"
#include "loop/folder_watch.h"
#include "proto/target.h"

static bool list_sandboxes(struct local_operation *operation)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SANDBOX, &names, &operation->error);
	operation->sandboxes = xcalloc(names.count, sizeof(*operation->sandboxes));
	for (size_t i = 0; i < names.count; i++) {
		struct folder folder;
		struct error ignored;
		folder_init(&folder, FOLDER_OF_SANDBOX, names.items[i]);
		if (lifecycle_inspect(&folder, &operation->sandboxes[operation->count], &ignored))
			operation->count++;
		folder_finish(&folder);
	}
	strv_finish(&names);
	return listed;
}

static bool list_snapshots(struct local_operation *operation)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SNAPSHOT, &names, &operation->error);
	operation->snapshots = xcalloc(names.count, sizeof(*operation->snapshots));
	for (size_t i = 0; i < names.count; i++)
		if (snapshot_files_describe(names.items[i],
		                            &operation->snapshots[operation->count]))
			operation->count++;
	strv_finish(&names);
	return listed;
}

/* The lock keeps the sandbox from being removed half way through. */
static bool save_snapshot(struct local_operation *operation, struct folder *folder,
                          const struct work *work)
{
	struct error *error = &operation->error;
	struct sandbox_settings *settings = &operation->sandboxes->settings;
	operation->snapshots = xcalloc(1, sizeof(*operation->snapshots));
	return lifecycle_lock(folder, work, error) && settings_read(folder, settings, error) &&
	       lifecycle_check_directory(folder, settings, error) &&
	       snapshot_files_save(operation->snapshot, folder,
	                           settings_workspace(settings, folder), work, operation->snapshots,
	                           error);
}

static bool perform_on(struct folder *folder, struct local_operation *operation,
                       const struct work *work)
{
	struct error *error = &operation->error;
	struct local_sandbox *sandbox = operation->sandboxes = xcalloc(1, sizeof(*sandbox));
	operation->count = 1;
	switch (operation->action) {
	case LOCAL_START:
		return lifecycle_start(folder, operation->wanted, work, sandbox, error);
	case LOCAL_CHANGE:
		return change_settings(folder, &operation->edit, work, sandbox, error);
	case LOCAL_REPORT:
		if (!lifecycle_inspect(folder, sandbox, error) || sandbox->damaged)
			return false;
		sandbox->report = report_compose(folder, sandbox, work);
		return true;
	case LOCAL_LIST_TRAFFIC:
		return lifecycle_inspect(folder, sandbox, error) && !sandbox->damaged &&
		       (sandbox->report = gateway_list_traffic(folder, &sandbox->settings, error));
	case LOCAL_STOP:
		return lifecycle_stop(folder, work, error);
	case LOCAL_REMOVE:
		return lifecycle_remove(folder, work, error);
	case LOCAL_CHECK:
		/* One that a killed client left goes first. Then one lock covers start and removal.
		 */
		lifecycle_remove(folder, work, error);
		return folder_lock(folder, true, work, error) &&
		       lifecycle_start(folder, operation->wanted, work, sandbox, error) &&
		       (sandbox->report = report_compose(folder, sandbox, work)) &&
		       lifecycle_remove(folder, work, error);
	case LOCAL_SAVE_SNAPSHOT:
		return save_snapshot(operation, folder, work);
	default:
		return lifecycle_inspect(folder, sandbox, error) && !sandbox->damaged;
	}
}

bool operation_perform(struct local_operation *operation, const struct work *work)
{
	if (operation->action == LOCAL_LIST)
		return list_sandboxes(operation);
	if (operation->action == LOCAL_LIST_SNAPSHOTS)
		return list_snapshots(operation);
	if (operation->action == LOCAL_REMOVE_SNAPSHOT)
		return snapshot_files_remove(operation->snapshot, work, &operation->error);
	if (!sandbox_name_check(operation->name, &operation->error))
		return false;
	struct folder folder;
	folder_init(&folder, operation->action == LOCAL_CHECK ? FOLDER_OF_CHECK : FOLDER_OF_SANDBOX,
	            operation->name);
	bool performed = perform_on(&folder, operation, work);
	folder_finish(&folder);
	return performed;
}

void operation_free_results(struct local_operation *operation)
{
	for (size_t i = 0; operation->sandboxes && i < operation->count; i++)
		lifecycle_release(&operation->sandboxes[i]);
	for (size_t i = 0; operation->snapshots && i < operation->count; i++) {
		free((char *)operation->snapshots[i].name);
		free((char *)operation->snapshots[i].sandbox);
	}
	free(operation->sandboxes);
	free(operation->snapshots);
}

bool local_watch(struct scope *scope, scope_callback changed, void *context)
{
	char *parent = folder_parent(FOLDER_OF_SANDBOX);
	bool is_watched = folder_watch(scope, parent, changed, context);
	free(parent);
	return is_watched;
}
