#include "client/network/traffic_watch.h"

#include <stdlib.h>

#include "client/core/client.h"
#include "client/core/refresher.h"

struct traffic_watch {
	struct refresher refresher;
	struct sandbox_ref sandbox;
	uint64_t since_ms;
	json_t *counts; /* at the last look, by host, port and verdict */
	traffic_seen *seen;
	void *context;
};

/* Notes its count in `now`, and returns how many are new. */
static uint64_t count_new(const struct traffic *traffic, const json_t *before, json_t *now)
{
	char *key = xasprintf("%s %d %d", traffic->host, traffic->port, traffic->allowed);
	uint64_t known = (uint64_t)json_integer_value(json_object_get(before, key));
	json_object_set_new(now, key, json_integer((json_int_t)traffic->count));
	free(key);
	/* A lower count is a new gateway's. */
	return traffic->count >= known ? traffic->count - known : traffic->count;
}

static void on_listed(void *context, const struct error *error, const struct traffic *items,
                      size_t count)
{
	struct traffic_watch *watch = context;
	if (error && error->kind == ERROR_UNSUPPORTED)
		return;
	refresher_answered(&watch->refresher, error);
	if (error && error->kind != ERROR_STOPPED)
		return;
	json_t *before = watch->counts;
	watch->counts = json_object();
	bool alive = true;
	for (size_t i = 0; alive && i < count; i++) {
		uint64_t added = count_new(&items[i], before, watch->counts);
		if (added == 0 || items[i].last_ms < watch->since_ms)
			continue;
		struct scope_guard guard;
		scope_guard_begin(&guard, watch->refresher.scope);
		watch->seen(watch->context, &items[i], added);
		alive = scope_guard_end(&guard);
	}
	json_decref(before);
}

static void ask(struct refresher *refresher)
{
	struct traffic_watch *watch = CONTAINER_OF(refresher, struct traffic_watch, refresher);
	backend_list_traffic(refresher->backend, refresher->scope, watch->sandbox.name, on_listed,
	                     watch);
}

static void release(void *context)
{
	json_decref(((struct traffic_watch *)context)->counts);
}

void traffic_watch_start(struct client *client, struct scope *scope,
                         const struct sandbox_ref *sandbox, uint64_t since_ms, traffic_seen *seen,
                         void *context)
{
	struct error ignored;
	struct backend *backend = client_endpoint(client, sandbox->endpoint, &ignored);
	if (!backend)
		return;
	struct traffic_watch *watch = scope_alloc(scope, sizeof(*watch));
	*watch = (struct traffic_watch){
		.sandbox = *sandbox, .since_ms = since_ms, .seen = seen, .context = context};
	scope_on_destroy(scope, release, watch);
	refresher_init(&watch->refresher, scope, backend, ask);
}
