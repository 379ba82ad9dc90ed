#include "backend/backend.h"

#include "backend/dispatch.h"
#include "loop/loop.h"
#include <string.h>

enum {
	SETTLE_INTERVAL_MS = 10
};

struct state_block {
	struct state_block *next;
	const void *owner;
	max_align_t state[];
};

struct backend *backend_create_with(struct loop *loop, const char *name,
                                    const struct driver *driver)
{
	struct scope *scope = scope_create(loop_scope(loop));
	struct backend *backend = scope_alloc(scope, sizeof(*backend));
	backend->scope = scope;
	backend->name = scope_strdup(scope, name);
	backend->states = scope_alloc(scope, sizeof(*backend->states));
	backend->state_scope = scope_create(scope);
	list_init(&backend->waiting);

	backend->identify = driver->identify;
	if (!driver->identify)
		backend_become(backend, driver);
	return backend;
}

void backend_destroy(struct backend *backend)
{
	if (backend)
		scope_destroy(backend->scope);
}

void backend_become(struct backend *backend, const struct driver *driver)
{
	backend->driver = driver;
	backend->identified = true;
}

void backend_doubt(struct backend *backend)
{
	if (backend->identify)
		backend->identified = false;
}

const char *backend_name(const struct backend *backend)
{
	return backend->name;
}

const char *backend_kind(const struct backend *backend)
{
	return backend->driver ? backend->driver->kind : NULL;
}

size_t url_origin_length(const char *url)
{
	const char *host = strstr(url, "://");
	size_t scheme_length = host ? (size_t)(host - url) + strlen("://") : 0;
	return scheme_length + strcspn(url + scheme_length, "/?#");
}

unsigned driver_capabilities(const struct driver *driver)
{
	const struct sandbox_operations *sandboxes = driver->sandboxes;
	return driver->capabilities | (sandboxes && sandboxes->stop ? CAN_STOP_SANDBOX : 0) |
	       (sandboxes && sandboxes->remove ? CAN_REMOVE_SANDBOX : 0) |
	       (driver->settings & SETTINGS_OF_LOCAL ? CAN_CONFIGURE_SANDBOX : 0) |
	       (driver->settings ? CAN_CHOOSE_INTERNET : 0) |
	       (driver->snapshots ? CAN_SNAPSHOT : 0) | (driver->tokens ? CAN_ISSUE_TOKENS : 0) |
	       (driver->jobs && driver->jobs->read_past ? CAN_REPLAY_PAST : 0) |
	       (driver->jobs && driver->jobs->follow ? CAN_PUSH_CHANGES : 0) |
	       (driver->inspect && driver->inspect->connect_port ? CAN_FORWARD_PORTS : 0);
}

bool backend_can(const struct backend *backend, enum capability capability)
{
	return backend->driver && (driver_capabilities(backend->driver) & capability) == capability;
}

void *backend_state(const struct backend *backend, const void *owner, size_t size)
{
	struct state_block *block = backend->states;
	while (block->owner != owner && block->next)
		block = block->next;
	if (block->owner != owner) {
		block = block->next = scope_alloc(backend->state_scope, sizeof(*block) + size);
		block->owner = owner;
	}
	return block->state;
}

struct list *backend_state_list(const struct backend *backend, const void *owner)
{
	struct list *head = backend_state(backend, owner, sizeof(*head));
	if (!head->next)
		list_init(head);
	return head;
}

struct loop *backend_loop(const struct backend *backend)
{
	return scope_loop(backend->scope);
}

struct scope *backend_scope(const struct backend *backend)
{
	return backend->scope;
}

static void run_probe(struct call *call, const void *arguments)
{
	if (call->backend->driver->probe)
		call->backend->driver->probe(call);
	else
		call_end(call, NULL);
}

void backend_probe(struct backend *backend, struct scope *scope, backend_done *done, void *context)
{

	call_start(call_begin(backend, scope, NULL, done, context), run_probe, NULL);
}

bool backend_is_settled(const struct backend *backend)
{
	const struct driver *driver = backend->driver;
	return !driver || !driver->is_settled || driver->is_settled(backend);
}

static void end_once_settled(void *context)
{
	struct call *call = context;
	if (backend_is_settled(call->backend))
		call_end(call, NULL);
	else
		loop_timer_start(call->state, SETTLE_INTERVAL_MS);
}

void backend_settle(struct backend *backend, struct scope *scope, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, NULL, done, context);
	call->state = loop_timer_create(call->scope, end_once_settled, call);
	loop_defer(call->scope, end_once_settled, call);
}
