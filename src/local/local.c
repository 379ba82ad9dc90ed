/* Each call is an errand on a thread, since locks, disks and dying processes all take their time.
 */
#include "local/local.h"

#include "local/errand.h"
#include "local/lifecycle.h"

static bool list(struct errand *errand, struct folder *unused, const struct work *work)
{
	struct strv names = {0};
	bool listed = folder_list(FOLDER_OF_SANDBOX, &names, &errand->error);
	errand->sandboxes = xcalloc(names.count + 1, sizeof(*errand->sandboxes));
	for (size_t i = 0; i < names.count; i++) {
		struct folder folder;
		struct error ignored;
		folder_init(&folder, FOLDER_OF_SANDBOX, names.items[i]);
		if (lifecycle_inspect(&folder, &errand->sandboxes[errand->sandbox_count], &ignored))
			errand->sandbox_count++;
		folder_finish(&folder);
	}
	strv_finish(&names);
	return listed;
}

static struct local_sandbox *only_result(struct errand *errand)
{
	errand->sandbox_count = 1;
	return errand->sandboxes = xcalloc(1, sizeof(*errand->sandboxes));
}

static bool find(struct errand *errand, struct folder *folder, const struct work *work)
{
	struct local_sandbox *sandbox = only_result(errand);
	return lifecycle_inspect(folder, sandbox, &errand->error) && !sandbox->damage;
}

static bool start(struct errand *errand, struct folder *folder, const struct work *work)
{
	return lifecycle_start(folder, errand->wanted, work, only_result(errand), &errand->error);
}

static bool stop(struct errand *errand, struct folder *folder, const struct work *work)
{
	return lifecycle_stop(folder, work, &errand->error);
}

static bool discard(struct errand *errand, struct folder *folder, const struct work *work)
{
	return lifecycle_remove(folder, work, &errand->error);
}

static bool try_out(struct errand *errand, struct folder *unused, const struct work *work)
{
	struct folder folder;
	folder_init(&folder, FOLDER_OF_CHECK, "check");
	/* One that a killed client left goes first. The lock then lasts until this one has gone. */
	discard(errand, &folder, work);
	bool works = folder_lock(&folder, true, work, &errand->error) &&
	             start(errand, &folder, work) && discard(errand, &folder, work);
	folder_finish(&folder);
	return works;
}

void local_list(struct scope *scope, local_list_callback done, void *context)
{
	errand_start(scope, &(struct errand){list, .list_done = done}, context);
}

void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	errand_start(scope, &(struct errand){find, .sandbox_done = done, .name = name}, context);
}

void local_start(struct scope *scope, const char *name, const struct sandbox_options *wanted,
                 local_sandbox_callback done, void *context)
{
	struct errand errand = {start, .sandbox_done = done, .name = name, .wanted = wanted};
	errand_start(scope, &errand, context);
}

void local_stop(struct scope *scope, const char *name, local_callback done, void *context)
{
	errand_start(scope, &(struct errand){stop, done, .name = name}, context);
}

void local_remove(struct scope *scope, const char *name, local_callback done, void *context)
{
	errand_start(scope, &(struct errand){discard, done, .name = name}, context);
}

void local_check(struct scope *scope, const struct sandbox_options *settings, local_callback done,
                 void *context)
{
	errand_start(scope, &(struct errand){try_out, done, .wanted = settings}, context);
}
