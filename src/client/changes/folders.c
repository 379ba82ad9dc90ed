#include "client/changes/folders.h"

#include <stdlib.h>

#include "client/changes/store/store.h"
#include "loop/work.h"

struct record_search {
	struct sandbox_ref *refs;
	char **folders;
	size_t count;
	struct sandbox *sandboxes; /* in the caller's scope, and so not for the thread */
	sandboxes_done *done;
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

static void on_read(void *context, void *job)
{
	const struct record_search *search = job;
	for (size_t i = 0; i < search->count; i++)
		search->sandboxes[i].settings.copy = search->folders[i];
	search->done(context, NULL, search->sandboxes, search->count);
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

void folders_fill_in(const struct backend *backend, struct scope *scope,
                     const struct sandbox *sandboxes, size_t count, sandboxes_done *done,
                     void *context)
{
	static const struct work_type type = {read_records, on_read, release_search};
	if (count == 0 || backend_can(backend, IS_NEARBY)) {
		done(context, NULL, sandboxes, count);
		return;
	}
	struct record_search *search = xmalloc(sizeof(*search));
	*search = (struct record_search){xcalloc(count, sizeof(*search->refs)),
	                                 xcalloc(count, sizeof(*search->folders)), count,
	                                 scope_alloc(scope, count * sizeof(*sandboxes)), done};
	for (size_t i = 0; i < count; i++) {
		search->sandboxes[i] = sandbox_copy(scope, &sandboxes[i]);
		search->refs[i] = sandbox_ref_make(backend_name(backend), sandboxes[i].name);
	}
	work_start(scope, &type, search, context);
}

struct folder_listing {
	struct backend *backend;
	struct scope *scope;
	sandboxes_done *done;
	void *context;
};

static void report(void *context, const struct error *error, const struct sandbox *sandboxes,
                   size_t count)
{
	struct folder_listing *listing = context;
	scope_detach(listing->scope);
	listing->done(listing->context, error, sandboxes, count);
	scope_destroy(listing->scope);
}

static void on_listed(void *context, const struct error *error, const struct sandbox *sandboxes,
                      size_t count)
{
	struct folder_listing *listing = context;
	if (error)
		report(listing, error, sandboxes, count);
	else
		folders_fill_in(listing->backend, listing->scope, sandboxes, count, report,
		                listing);
}

void folders_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context)
{
	struct scope *own = scope_create(scope);
	struct folder_listing *listing = scope_alloc(own, sizeof(*listing));
	*listing = (struct folder_listing){backend, own, done, context};
	backend_list_sandboxes(backend, own, on_listed, listing);
}
