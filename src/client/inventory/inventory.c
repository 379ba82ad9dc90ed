#include "client/inventory/inventory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/changes/folders.h"
#include "client/core/announcements.h"
#include "client/core/client.h"
#include "client/core/refresher.h"

enum {
	/* Nobody tells of a sandbox whose agent is killed, unless its jobs are being followed. */
	SANDBOXES_EXPIRE_MS = 60000
};

struct endpoint_watch {
	struct refresher refresher;
	struct list link;
	struct inventory *inventory;
	struct scope *storage; /* holds `sandboxes` and their strings */
	struct sandbox *sandboxes;
	size_t count;
};

struct indexed_job {
	enum job_kind kind;
	const char *id; /* borrowed from the job */
	size_t position;
	struct attention attention;
	uint64_t seen_id; /* of the last alert that the user has seen */
};

struct sandbox_watch {
	struct refresher refresher;
	struct list link;
	struct inventory *inventory;
	struct sandbox_ref sandbox;
	struct job_list jobs;
	struct indexed_job *index; /* one for each, sorted by kind and id */
	bool wanted;               /* only during inventory_watch */
};

struct inventory {
	struct client *client;
	struct scope *scope;
	struct list endpoint_watches;
	struct list sandbox_watches;
	void *watched; /* a tsearch tree of their `sandbox` fields */
	struct change_listener listener;
	bool lists_every_endpoint;
	void (*changed)(void *context);
	void *context;
};

/* Returns whether they differ from those held before. */
static bool keep_sandboxes(struct endpoint_watch *watch, const struct sandbox *sandboxes,
                           size_t count)
{
	bool same = count == watch->count;
	for (size_t i = 0; same && i < count; i++)
		same = sandbox_equals(&sandboxes[i], &watch->sandboxes[i]);
	if (same)
		return false;

	scope_destroy(watch->storage);
	watch->storage = scope_create(watch->refresher.scope);
	watch->sandboxes = scope_alloc(watch->storage, count * sizeof(*sandboxes));
	watch->count = count;
	for (size_t i = 0; i < count; i++)
		watch->sandboxes[i] = sandbox_copy(watch->storage, &sandboxes[i]);
	return true;
}

static void sandboxes_listed(void *context, const struct error *error,
                             const struct sandbox *sandboxes, size_t count)
{
	struct endpoint_watch *watch = context;
	bool differ = !error && keep_sandboxes(watch, sandboxes, count);
	differ |= refresher_answered(&watch->refresher, error);
	refresher_expire_in(&watch->refresher, SANDBOXES_EXPIRE_MS);
	if (differ)
		watch->inventory->changed(watch->inventory->context);
}

static void ask_for_sandboxes(struct refresher *refresher)
{
	folders_list_sandboxes(refresher->backend, refresher->scope, sandboxes_listed,
	                       CONTAINER_OF(refresher, struct endpoint_watch, refresher));
}

static void follow_sandboxes(struct refresher *refresher,
                             void (*changed)(void *context, struct span bytes), backend_done *done)
{
	backend_follow_sandboxes(refresher->backend, refresher->scope, changed, done, refresher);
}

static struct endpoint_watch *find_endpoint_watch(const struct inventory *inventory,
                                                  const struct backend *backend)
{
	LIST_FOR_EACH (struct endpoint_watch, watch, &inventory->endpoint_watches, link)
		if (watch->refresher.backend == backend)
			return watch;
	return NULL;
}

static struct endpoint_watch *endpoint_watch_of(const struct inventory *inventory,
                                                const struct sandbox_ref *sandbox)
{
	struct error ignored;
	return find_endpoint_watch(inventory,
	                           client_endpoint(inventory->client, sandbox->endpoint, &ignored));
}

static void endpoint_watch_release(void *context)
{
	list_remove(&((struct endpoint_watch *)context)->link);
}

void inventory_watch_endpoint(struct inventory *inventory, struct backend *backend)
{
	if (find_endpoint_watch(inventory, backend))
		return;
	struct scope *scope = scope_create(inventory->scope);
	struct endpoint_watch *watch = scope_alloc(scope, sizeof(*watch));
	watch->inventory = inventory;
	list_append(&inventory->endpoint_watches, &watch->link);
	scope_on_destroy(scope, endpoint_watch_release, watch);
	refresher_init(&watch->refresher, scope, backend, ask_for_sandboxes);
	if (backend_can(backend, IS_NEARBY))
		refresher_follow(&watch->refresher, follow_sandboxes, NULL);
}

/* Compares all that can change in the life of a job. */
static bool same_job(const struct job *left, const struct job *right)
{
	return strcmp(left->id, right->id) == 0 && strcmp(left->name, right->name) == 0 &&
	       left->exited == right->exited && left->exit.code == right->exit.code &&
	       left->cols == right->cols && left->rows == right->rows &&
	       left->from_record == right->from_record &&
	       text_equals(left->record_error, right->record_error) &&
	       text_equals(left->foreground, right->foreground) &&
	       text_equals(left->directory, right->directory);
}

static int compare_jobs(const void *first, const void *second)
{
	const struct indexed_job *left = first, *right = second;
	return left->kind != right->kind ? (int)left->kind - (int)right->kind
	                                 : strcmp(left->id, right->id);
}

static struct indexed_job *look_up_job(const struct sandbox_watch *watch, enum job_kind kind,
                                       const char *id)
{
	if (!watch || watch->jobs.count == 0)
		return NULL;
	return bsearch(&(struct indexed_job){kind, id}, watch->index, watch->jobs.count,
	               sizeof(*watch->index), compare_jobs);
}

/* Returns whether they differ from those held before. */
static bool keep_jobs(struct sandbox_watch *watch, const struct job *jobs, size_t count)
{
	bool same_jobs = count == watch->jobs.count, same_attention = true;
	struct indexed_job *index = xcalloc(count, sizeof(*index));
	for (size_t i = 0; i < count; i++) {
		const struct indexed_job *before = look_up_job(watch, jobs[i].kind, jobs[i].id);
		index[i] = before ? *before : (struct indexed_job){jobs[i].kind};
		index[i].position = i;
		same_attention &= !attention_update(
			&index[i].attention,
			attention_of_job(watch->inventory->client, &jobs[i], index[i].seen_id));
		same_jobs = same_jobs && same_job(&jobs[i], &watch->jobs.items[i]);
	}
	if (!same_jobs)
		job_list_finish(&watch->jobs);
	for (size_t i = 0; !same_jobs && i < count; i++)
		job_list_add(&watch->jobs, &jobs[i]);
	for (size_t i = 0; i < count; i++)
		index[i].id = watch->jobs.items[i].id;
	qsort(index, count, sizeof(*index), compare_jobs);
	free(watch->index);
	watch->index = index;
	return !same_jobs || !same_attention;
}

/* Work turns into quiet, or into being stuck, with nothing for an agent to report. */
static void expire_with_attention(struct sandbox_watch *watch)
{
	uint64_t soonest_ms = UINT64_MAX;
	for (size_t i = 0; i < watch->jobs.count; i++) {
		uint64_t stale_in_ms = watch->index[i].attention.stale_in_ms;
		if (stale_in_ms > 0 && stale_in_ms < soonest_ms)
			soonest_ms = stale_in_ms;
	}
	if (soonest_ms != UINT64_MAX)
		refresher_expire_in(&watch->refresher, soonest_ms);
}

static void jobs_listed(void *context, const struct error *error, const struct job *jobs,
                        size_t count)
{
	struct sandbox_watch *watch = context;
	bool known = !error || error->kind == ERROR_NOT_FOUND;
	bool differ = known && keep_jobs(watch, jobs, count);
	differ |= refresher_answered(&watch->refresher, error);
	expire_with_attention(watch);
	if (differ)
		watch->inventory->changed(watch->inventory->context);
}

static void ask_for_jobs(struct refresher *refresher)
{
	struct sandbox_watch *watch = CONTAINER_OF(refresher, struct sandbox_watch, refresher);
	backend_list_jobs(refresher->backend, refresher->scope, watch->sandbox.name, jobs_listed,
	                  watch);
}

static void follow_jobs(struct refresher *refresher,
                        void (*changed)(void *context, struct span bytes), backend_done *done)
{
	struct sandbox_watch *watch = CONTAINER_OF(refresher, struct sandbox_watch, refresher);
	backend_follow_jobs(refresher->backend, refresher->scope, watch->sandbox.name, changed,
	                    done, refresher);
}

static int compare_refs(const void *first, const void *second)
{
	const struct sandbox_ref *left = first, *right = second;
	int order = strcmp(left->name, right->name);
	return order != 0 ? order : strcmp(left->endpoint, right->endpoint);
}

static struct sandbox_watch *find_sandbox_watch(const struct inventory *inventory,
                                                const struct sandbox_ref *sandbox)
{
	void *const *found = tfind(sandbox, &inventory->watched, compare_refs);
	return found ? CONTAINER_OF(*found, struct sandbox_watch, sandbox) : NULL;
}

static void sandbox_watch_release(void *context)
{
	struct sandbox_watch *watch = context;
	list_remove(&watch->link);
	job_list_finish(&watch->jobs);
	free(watch->index);
	tdelete(&watch->sandbox, &watch->inventory->watched, compare_refs);
}

static void on_push_ended(struct refresher *refresher)
{
	struct sandbox_watch *watch = CONTAINER_OF(refresher, struct sandbox_watch, refresher);
	const struct sandbox *listed = inventory_find_sandbox(watch->inventory, &watch->sandbox);
	if (listed && listed->state == SANDBOX_RUNNING &&
	    backend_can(refresher->backend, IS_NEARBY))
		refresher_ask_again(
			&endpoint_watch_of(watch->inventory, &watch->sandbox)->refresher);
}

static void watch_sandbox(struct inventory *inventory, const struct sandbox_ref *sandbox)
{
	struct error ignored;
	struct backend *backend = client_endpoint(inventory->client, sandbox->endpoint, &ignored);
	if (!backend || find_sandbox_watch(inventory, sandbox))
		return;

	struct scope *scope = scope_create(inventory->scope);
	struct sandbox_watch *watch = scope_alloc(scope, sizeof(*watch));
	watch->inventory = inventory;
	watch->sandbox = *sandbox;
	list_append(&inventory->sandbox_watches, &watch->link);
	tsearch(&watch->sandbox, &inventory->watched, compare_refs);
	scope_on_destroy(scope, sandbox_watch_release, watch);
	refresher_init(&watch->refresher, scope, backend, ask_for_jobs);
	refresher_follow(&watch->refresher, follow_jobs, on_push_ended);
}

static void sandbox_changed(struct change_listener *listener, const struct sandbox_ref *sandbox)
{
	struct inventory *inventory = CONTAINER_OF(listener, struct inventory, listener);
	struct endpoint_watch *endpoint = endpoint_watch_of(inventory, sandbox);
	struct sandbox_watch *jobs = find_sandbox_watch(inventory, sandbox);
	if (endpoint)
		refresher_ask_again(&endpoint->refresher);
	if (jobs)
		refresher_ask_again(&jobs->refresher);
}

/* Returns whether it did. */
static bool stop_if_retired(const struct client *client, struct refresher *refresher)
{
	struct error ignored;
	if (client_endpoint(client, backend_name(refresher->backend), &ignored) ==
	    refresher->backend)
		return false;
	scope_destroy(refresher->scope);
	return true;
}

static void endpoints_changed(struct change_listener *listener)
{
	struct inventory *inventory = CONTAINER_OF(listener, struct inventory, listener);
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link)
		stop_if_retired(inventory->client, &watch->refresher);
	LIST_FOR_EACH (struct endpoint_watch, watch, &inventory->endpoint_watches, link)
		if (stop_if_retired(inventory->client, &watch->refresher))
			loop_defer(inventory->scope, inventory->changed, inventory->context);
	for (size_t i = 0;
	     inventory->lists_every_endpoint && i < client_endpoint_count(inventory->client); i++)
		inventory_watch_endpoint(inventory, client_endpoint_at(inventory->client, i));
}

struct inventory *inventory_create_empty(struct client *client, void (*changed)(void *context),
                                         void *context)
{
	struct scope *scope = scope_create(loop_scope(client_loop(client)));
	struct inventory *inventory = scope_alloc(scope, sizeof(*inventory));
	inventory->client = client;
	inventory->scope = scope;
	inventory->changed = changed;
	inventory->context = context;
	inventory->listener.sandbox_changed = sandbox_changed;
	inventory->listener.endpoints_changed = endpoints_changed;
	list_init(&inventory->endpoint_watches);
	list_init(&inventory->sandbox_watches);
	client_listen(client, &inventory->listener);
	return inventory;
}

struct inventory *inventory_create(struct client *client, void (*changed)(void *context),
                                   void *context)
{
	struct inventory *inventory = inventory_create_empty(client, changed, context);
	inventory->lists_every_endpoint = true;
	endpoints_changed(&inventory->listener);
	return inventory;
}

void inventory_destroy(struct inventory *inventory)
{
	if (!inventory)
		return;
	list_remove(&inventory->listener.link);
	scope_destroy(inventory->scope);
}

void inventory_refresh(struct inventory *inventory)
{
	LIST_FOR_EACH (struct endpoint_watch, watch, &inventory->endpoint_watches, link)
		refresher_ask_again(&watch->refresher);
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link)
		refresher_ask_again(&watch->refresher);
}

void inventory_watch(struct inventory *inventory, const struct sandbox_ref *sandboxes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct sandbox_watch *watch = find_sandbox_watch(inventory, &sandboxes[i]);
		if (watch)
			watch->wanted = true;
	}
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link) {
		if (watch->wanted)
			watch->wanted = false;
		else
			scope_destroy(watch->refresher.scope);
	}
	for (size_t i = 0; i < count; i++)
		watch_sandbox(inventory, &sandboxes[i]);
}

struct sandbox_listing inventory_sandboxes(const struct inventory *inventory, size_t index)
{
	const struct backend *backend = client_endpoint_at(inventory->client, index);
	const struct endpoint_watch *watch = find_endpoint_watch(inventory, backend);
	if (!watch)
		return (struct sandbox_listing){backend_name(backend)};
	return (struct sandbox_listing){
		.endpoint = backend_name(backend),
		.loaded = watch->refresher.loaded,
		.error = refresher_error(&watch->refresher),
		.sandboxes = watch->sandboxes,
		.count = watch->count,
	};
}

struct job_listing inventory_jobs(const struct inventory *inventory,
                                  const struct sandbox_ref *sandbox)
{
	const struct sandbox_watch *watch = find_sandbox_watch(inventory, sandbox);
	if (!watch)
		return (struct job_listing){0};
	return (struct job_listing){
		.loaded = watch->refresher.loaded,
		.error = refresher_error(&watch->refresher),
		.jobs = watch->jobs.items,
		.count = watch->jobs.count,
	};
}

static int compare_name(const void *name, const void *sandbox)
{
	return strcmp(name, ((const struct sandbox *)sandbox)->name);
}

const struct sandbox *inventory_find_sandbox(const struct inventory *inventory,
                                             const struct sandbox_ref *sandbox)
{
	const struct endpoint_watch *watch = endpoint_watch_of(inventory, sandbox);
	if (!watch || watch->count == 0)
		return NULL;
	return bsearch(sandbox->name, watch->sandboxes, watch->count, sizeof(*watch->sandboxes),
	               compare_name);
}

const struct job *inventory_find_job(const struct inventory *inventory, const struct job_ref *job)
{
	const struct sandbox_watch *watch = find_sandbox_watch(inventory, &job->sandbox);
	const struct indexed_job *found = look_up_job(watch, job->kind, job->id);
	return found ? &watch->jobs.items[found->position] : NULL;
}

struct attention inventory_attention(const struct inventory *inventory, const struct job_ref *job)
{
	const struct sandbox_watch *watch = find_sandbox_watch(inventory, &job->sandbox);
	const struct indexed_job *found = look_up_job(watch, job->kind, job->id);
	return found ? found->attention : (struct attention){0};
}

void inventory_acknowledge(struct inventory *inventory, const struct job_ref *job)
{
	struct sandbox_watch *watch = find_sandbox_watch(inventory, &job->sandbox);
	struct indexed_job *found = look_up_job(watch, job->kind, job->id);
	if (!found || found->attention.asks || found->attention.event_id <= found->seen_id)
		return;
	found->seen_id = found->attention.event_id;
	refresher_ask_again(&watch->refresher);
}
