#include "client/project/folders.h"

#include <stdlib.h>

#include "client/changes/store/store.h"
#include "loop/work.h"

struct copied_folder {
	struct sandbox_ref sandbox;
	char *path; /* or NULL */
};

struct project_search {
	struct copied_folder *folders;
	size_t count;
	struct sandbox *sandboxes; /* in the caller's scope, and so not for the thread */
	sandboxes_done *done;
};

static void read_records(void *data, const struct work *work)
{
	const struct project_search *search = data;
	for (size_t i = 0; i < search->count && !work_cancelled(work); i++) {
		struct store store;
		store_init(&store, &search->folders[i].sandbox, NULL);
		if (store_read(&store, &(struct error){0}))
			search->folders[i].path = record_path(store.record, "folder");
		store_finish(&store);
	}
}

static void pass_on(void *context, void *data)
{
	const struct project_search *search = data;
	for (size_t i = 0; i < search->count; i++)
		search->sandboxes[i].settings.copy = search->folders[i].path;
	search->done(context, NULL, search->sandboxes, search->count);
}

static void release(void *data)
{
	struct project_search *search = data;
	for (size_t i = 0; i < search->count; i++)
		free(search->folders[i].path);
	free(search->folders);
	free(search);
}

void project_add_folders(const struct backend *backend, struct scope *scope,
                         const struct sandbox *sandboxes, size_t count, sandboxes_done *done,
                         void *context)
{
	static const struct work_type type = {read_records, pass_on, release};
	if (count == 0 || backend_can(backend, CAN_CONFIGURE_SANDBOX)) {
		done(context, NULL, sandboxes, count);
		return;
	}
	struct project_search *search = xmalloc(sizeof(*search));
	*search = (struct project_search){xcalloc(count, sizeof(*search->folders)), count,
	                                  scope_alloc(scope, count * sizeof(*sandboxes)), done};
	for (size_t i = 0; i < count; i++) {
		search->sandboxes[i] = sandbox_copy(scope, &sandboxes[i]);
		search->folders[i].sandbox =
			sandbox_ref_make(backend_name(backend), sandboxes[i].name);
	}
	work_start(scope, &type, search, context);
}
