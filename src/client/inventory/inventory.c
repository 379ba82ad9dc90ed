#include "client/inventory/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/core/changes.h"
#include "client/core/client.h"
#include "client/core/poller.h"

struct endpoint_watch {
	struct poller poller;
	struct list link;
	struct inventory *inventory;
	struct scope *storage; /* holds `sandboxes` and their strings */
	struct sandbox *sandboxes;
	size_t count;
};

struct sandbox_watch {
	struct poller poller;
	struct list link;
	struct inventory *inventory;
	struct sandbox_ref sandbox;
	struct job_list jobs;
	struct attention *attentions; /* one for each */
};

struct inventory {
	struct client *client;
	struct scope *scope;
	struct list endpoint_watches;
	struct list sandbox_watches;
	struct change_listener listener;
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
	watch->storage = scope_create(watch->poller.scope);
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
	if (poller_answered(&watch->poller, error) || differ)
		watch->inventory->changed(watch->inventory->context);
}

static void ask_for_sandboxes(struct poller *poller)
{
	backend_list_sandboxes(poller->backend, poller->scope, sandboxes_listed,
	                       CONTAINER_OF(poller, struct endpoint_watch, poller));
}

static struct endpoint_watch *find_endpoint_watch(const struct inventory *inventory,
                                                  const struct backend *backend)
{
	LIST_FOR_EACH (struct endpoint_watch, watch, &inventory->endpoint_watches, link)
		if (watch->poller.backend == backend)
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

static void watch_endpoint(struct inventory *inventory, struct backend *backend)
{
	if (find_endpoint_watch(inventory, backend))
		return;
	struct scope *scope = scope_create(inventory->scope);
	struct endpoint_watch *watch = scope_alloc(scope, sizeof(*watch));
	watch->inventory = inventory;
	list_append(&inventory->endpoint_watches, &watch->link);
	scope_on_destroy(scope, endpoint_watch_release, watch);
	poller_init(&watch->poller, scope, backend, ask_for_sandboxes);
}

/* Compares all that can change in the life of a job. */
static bool same_job(const struct job *left, const struct job *right)
{
	return strcmp(left->id, right->id) == 0 && strcmp(left->name, right->name) == 0 &&
	       left->exited == right->exited && left->exit.code == right->exit.code &&
	       left->cols == right->cols && left->rows == right->rows &&
	       text_equals(left->foreground, right->foreground) &&
	       text_equals(left->directory, right->directory);
}

/* Returns whether they differ from those held before. */
static bool keep_jobs(struct sandbox_watch *watch, const struct job *jobs, size_t count)
{
	bool same = count == watch->jobs.count;
	for (size_t i = 0; same && i < count; i++)
		same = same_job(&jobs[i], &watch->jobs.items[i]);
	if (same)
		return false;

	job_list_finish(&watch->jobs);
	for (size_t i = 0; i < count; i++)
		job_list_add(&watch->jobs, &jobs[i]);
	return true;
}

/* Before keep_jobs. Returns whether any has changed; one that has not keeps its `since_ms`. */
static bool keep_attentions(struct sandbox_watch *watch, const struct job *jobs, size_t count)
{
	struct attention *attentions = xcalloc(count, sizeof(*attentions));
	size_t unchanged = 0;
	for (size_t i = 0; i < count; i++) {
		attentions[i] = attention_of_job(watch->inventory->client, &jobs[i]);
		for (size_t old = 0; old < watch->jobs.count; old++) {
			const struct attention *before = &watch->attentions[old];
			if (before->state != attentions[i].state ||
			    strcmp(watch->jobs.items[old].id, jobs[i].id) != 0)
				continue;
			attentions[i].since_ms = before->since_ms;
			unchanged += strcmp(before->reason, attentions[i].reason) == 0;
			break;
		}
	}
	free(watch->attentions);
	watch->attentions = attentions;
	return unchanged < count;
}

static void jobs_listed(void *context, const struct error *error, const struct job *jobs,
                        size_t count)
{
	struct sandbox_watch *watch = context;
	bool known = !error || error->kind == ERROR_NOT_FOUND;
	bool differ = known && keep_attentions(watch, jobs, count);
	differ |= known && keep_jobs(watch, jobs, count);
	if (poller_answered(&watch->poller, error) || differ)
		watch->inventory->changed(watch->inventory->context);
}

static void ask_for_jobs(struct poller *poller)
{
	struct sandbox_watch *watch = CONTAINER_OF(poller, struct sandbox_watch, poller);
	backend_list_jobs(poller->backend, poller->scope, watch->sandbox.name, jobs_listed, watch);
}

static struct sandbox_watch *find_sandbox_watch(const struct inventory *inventory,
                                                const struct sandbox_ref *sandbox)
{
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link)
		if (sandbox_ref_equals(&watch->sandbox, sandbox))
			return watch;
	return NULL;
}

static void sandbox_watch_release(void *context)
{
	struct sandbox_watch *watch = context;
	list_remove(&watch->link);
	job_list_finish(&watch->jobs);
	free(watch->attentions);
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
	scope_on_destroy(scope, sandbox_watch_release, watch);
	poller_init(&watch->poller, scope, backend, ask_for_jobs);
}

static void sandbox_changed(struct change_listener *listener, const struct sandbox_ref *sandbox)
{
	struct inventory *inventory = CONTAINER_OF(listener, struct inventory, listener);
	struct endpoint_watch *endpoint = endpoint_watch_of(inventory, sandbox);
	struct sandbox_watch *jobs = find_sandbox_watch(inventory, sandbox);
	if (endpoint)
		poller_refresh(&endpoint->poller);
	if (jobs)
		poller_refresh(&jobs->poller);
}

/* Returns whether it did. */
static bool stop_if_retired(const struct client *client, struct poller *poller)
{
	struct error ignored;
	if (client_endpoint(client, backend_name(poller->backend), &ignored) == poller->backend)
		return false;
	scope_destroy(poller->scope);
	return true;
}

static void endpoints_changed(struct change_listener *listener)
{
	struct inventory *inventory = CONTAINER_OF(listener, struct inventory, listener);
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link)
		stop_if_retired(inventory->client, &watch->poller);
	LIST_FOR_EACH (struct endpoint_watch, watch, &inventory->endpoint_watches, link)
		if (stop_if_retired(inventory->client, &watch->poller))
			loop_defer(inventory->scope, inventory->changed, inventory->context);
	for (size_t i = 0; i < client_endpoint_count(inventory->client); i++)
		watch_endpoint(inventory, client_endpoint_at(inventory->client, i));
}

struct inventory *inventory_create(struct client *client, void (*changed)(void *context),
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
		poller_refresh(&watch->poller);
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link)
		poller_refresh(&watch->poller);
}

void inventory_watch(struct inventory *inventory, const struct sandbox_ref *sandboxes, size_t count)
{
	LIST_FOR_EACH (struct sandbox_watch, watch, &inventory->sandbox_watches, link) {
		bool wanted = false;
		for (size_t i = 0; !wanted && i < count; i++)
			wanted = sandbox_ref_equals(&watch->sandbox, &sandboxes[i]);
		if (!wanted)
			scope_destroy(watch->poller.scope);
	}
	for (size_t i = 0; i < count; i++)
		watch_sandbox(inventory, &sandboxes[i]);
}

struct sandbox_listing inventory_sandboxes(const struct inventory *inventory, size_t index)
{
	const struct backend *backend = client_endpoint_at(inventory->client, index);
	const struct endpoint_watch *watch = find_endpoint_watch(inventory, backend);
	return (struct sandbox_listing){
		.endpoint = backend_name(backend),
		.loaded = watch->poller.loaded,
		.error = poller_error(&watch->poller),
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
		.loaded = watch->poller.loaded,
		.error = poller_error(&watch->poller),
		.jobs = watch->jobs.items,
		.count = watch->jobs.count,
	};
}

const struct sandbox *inventory_find_sandbox(const struct inventory *inventory,
                                             const struct sandbox_ref *sandbox)
{
	const struct endpoint_watch *watch = endpoint_watch_of(inventory, sandbox);
	for (size_t i = 0; watch && i < watch->count; i++)
		if (strcmp(watch->sandboxes[i].name, sandbox->name) == 0)
			return &watch->sandboxes[i];
	return NULL;
}

const struct job *inventory_find_job(const struct inventory *inventory, const struct job_ref *job)
{
	struct job_listing listing = inventory_jobs(inventory, &job->sandbox);
	for (size_t i = 0; i < listing.count; i++)
		if (listing.jobs[i].kind == job->kind && strcmp(listing.jobs[i].id, job->id) == 0)
			return &listing.jobs[i];
	return NULL;
}

struct attention inventory_attention(const struct inventory *inventory, const struct job_ref *job)
{
	const struct sandbox_watch *watch = find_sandbox_watch(inventory, &job->sandbox);
	const struct job *listed = inventory_find_job(inventory, job);
	return listed ? watch->attentions[listed - watch->jobs.items] : (struct attention){0};
}
