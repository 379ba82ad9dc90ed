#include "client/changes/folders.h"

#include <stdlib.h>

#include "client/changes/store/store.h"
#include "loop/work.h"

struct folder_listing {
	struct backend *backend;
	struct scope *scope;
	struct sandbox *sandboxes;
	sandboxes_done *done;
	void *context;
};

struct record_search {
	struct sandbox_ref *refs;
	char **folders;
	size_t count;
};

static void read_records(void *job, const struct work *work)
{
	struct record_search *search = job;
	for (size_t i = 0; i < search->count && !work_cancelled(work); i++) {
		struct store store;
		store_init(&store, &search->refs[i], NULL);
		if (store_read(&store, &(struct error){0}))
			search->folders[i] = record_path(store.record, "folder");
		store_finish(&store);
	}
}

static void report(struct folder_listing *listing, const struct error *error,
                   const struct sandbox *sandboxes, size_t count)
{
	scope_detach(listing->scope);
	listing->done(listing->context, error, sandboxes, count);
	scope_destroy(listing->scope);
}

static void on_read(void *context, void *job)
{
	struct folder_listing *listing = context;
	const struct record_search *search = job;
	for (size_t i = 0; i < search->count; i++)
		listing->sandboxes[i].settings.copy = search->folders[i];
	report(listing, NULL, listing->sandboxes, search->count);
}

static void release_search(void *job)
{
	struct record_search *search = job;
	for (size_t i = 0; i < search->count; i++)
		free(search->folders[i]);
	free(search->folders);
	free(search->refs);
	free(search);
}

static void on_listed(void *context, const struct error *error, const struct sandbox *sandboxes,
                      size_t count)
{
	static const struct work_type type = {read_records, on_read, release_search};
	struct folder_listing *listing = context;
	if (error || count == 0 || backend_can(listing->backend, IS_NEARBY)) {
		report(listing, error, sandboxes, count);
		return;
	}
	struct record_search *search = xmalloc(sizeof(*search));
	*search = (struct record_search){xcalloc(count, sizeof(*search->refs)),
	                                 xcalloc(count, sizeof(*search->folders)), count};
	listing->sandboxes = scope_alloc(listing->scope, count * sizeof(*sandboxes));
	for (size_t i = 0; i < count; i++) {
		listing->sandboxes[i] = sandbox_copy(listing->scope, &sandboxes[i]);
		search->refs[i] =
			sandbox_ref_make(backend_name(listing->backend), sandboxes[i].name);
	}
	work_start(listing->scope, &type, search, listing);
}

void folders_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context)
{
	struct scope *own = scope_create(scope);
	struct folder_listing *listing = scope_alloc(own, sizeof(*listing));
	*listing = (struct folder_listing){backend, own, .done = done, .context = context};
	backend_list_sandboxes(backend, own, on_listed, listing);
}
