/* Each call is an operation on a thread, since locks, disks and dying processes all take their
 * time.
 */
#include "local/local.h"

#include "local/lifecycle.h"
#include "local/operation.h"

static bool list(struct local_operation *operation, struct folder *unused, const struct work *work)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SANDBOX, &names, &operation->error);
	operation->sandboxes = xcalloc(names.count + 1, sizeof(*operation->sandboxes));
	for (size_t i = 0; i < names.count; i++) {
		struct folder folder;
		struct error ignored;
		folder_init(&folder, FOLDER_OF_SANDBOX, names.items[i]);
		if (lifecycle_inspect(&folder, &operation->sandboxes[operation->sandbox_count],
		                      &ignored))
			operation->sandbox_count++;
		folder_finish(&folder);
	}
	strv_finish(&names);
	return listed;
}

static struct local_sandbox *only_result(struct local_operation *operation)
{
	operation->sandbox_count = 1;
	return operation->sandboxes = xcalloc(1, sizeof(*operation->sandboxes));
}

static bool find(struct local_operation *operation, struct folder *folder, const struct work *work)
{
	struct local_sandbox *sandbox = only_result(operation);
	return lifecycle_inspect(folder, sandbox, &operation->error) && !sandbox->damage;
}

static bool start(struct local_operation *operation, struct folder *folder, const struct work *work)
{
	return lifecycle_start(folder, operation->wanted, work, only_result(operation),
	                       &operation->error);
}

static bool stop(struct local_operation *operation, struct folder *folder, const struct work *work)
{
	return lifecycle_stop(folder, work, &operation->error);
}

static bool discard(struct local_operation *operation, struct folder *folder,
                    const struct work *work)
{
	return lifecycle_remove(folder, work, &operation->error);
}

static bool check(struct local_operation *operation, struct folder *unused, const struct work *work)
{
	struct folder folder;
	folder_init(&folder, FOLDER_OF_CHECK, "check");
	/* One that a killed client left goes first. The lock then lasts until this one has gone. */
	discard(operation, &folder, work);
	bool works = folder_lock(&folder, true, work, &operation->error) &&
	             start(operation, &folder, work) && discard(operation, &folder, work);
	folder_finish(&folder);
	return works;
}

void local_list(struct scope *scope, local_list_callback done, void *context)
{
	operation_start(scope, &(struct local_operation){list, .list_done = done}, context);
}

void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	operation_start(scope, &(struct local_operation){find, .sandbox_done = done, .name = name},
	                context);
}

void local_start(struct scope *scope, const char *name, const struct sandbox_options *wanted,
                 local_sandbox_callback done, void *context)
{
	struct local_operation operation = {start, .sandbox_done = done, .name = name,
	                                    .wanted = wanted};
	operation_start(scope, &operation, context);
}

void local_stop(struct scope *scope, const char *name, local_callback done, void *context)
{
	operation_start(scope, &(struct local_operation){stop, done, .name = name}, context);
}

void local_remove(struct scope *scope, const char *name, local_callback done, void *context)
{
	operation_start(scope, &(struct local_operation){discard, done, .name = name}, context);
}

void local_check(struct scope *scope, const struct sandbox_options *settings, local_callback done,
                 void *context)
{
	operation_start(scope, &(struct local_operation){check, done, .wanted = settings}, context);
}
