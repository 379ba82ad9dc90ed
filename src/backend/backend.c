#include "backend/backend.h"

#include "backend/dispatch.h"
#include "loop/loop.h"

enum {
	SETTLE_INTERVAL_MS = 10
};

struct backend *backend_create_with(struct loop *loop, const char *name,
                                    const struct driver *driver, unsigned capabilities, void *state,
                                    void (*destroy_state)(void *state))
{
	struct scope *scope = scope_create(loop_scope(loop));
	struct backend *backend = scope_alloc(scope, sizeof(*backend));
	backend->scope = scope;
	backend->name = scope_strdup(scope, name);
	backend->state = state;
	list_init(&backend->waiting);
	if (destroy_state)
		scope_on_destroy(scope, destroy_state, state);

	backend->identify = driver->identify;
	if (!driver->identify)
		backend_become(backend, driver, capabilities);
	return backend;
}

void backend_destroy(struct backend *backend)
{
	if (backend)
		scope_destroy(backend->scope);
}

void backend_become(struct backend *backend, const struct driver *driver, unsigned capabilities)
{
	backend->kind = driver->kind;
	backend->capabilities = capabilities;
	backend->sandboxes =
		driver->sandboxes ? *driver->sandboxes : (struct sandbox_operations){0};
	backend->snapshots =
		driver->snapshots ? *driver->snapshots : (struct snapshot_operations){0};
	backend->tokens = driver->tokens ? *driver->tokens : (struct token_operations){0};
	backend->jobs = driver->jobs ? *driver->jobs : (struct job_operations){0};
	backend->links[JOB_SESSION] = driver->links;
	backend->links[JOB_PROCESS] = driver->process_links ? driver->process_links : driver->links;
	backend->files = driver->files ? *driver->files : (struct file_operations){0};
	backend->inspect = driver->inspect ? *driver->inspect : (struct inspect_operations){0};
	backend->reach = driver->reach;
	backend->is_settled = driver->is_settled;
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
	return backend->kind;
}

bool backend_can(const struct backend *backend, enum capability capability)
{
	return (backend->capabilities & capability) == capability;
}

void *backend_state(const struct backend *backend)
{
	return backend->state;
}

struct loop *backend_loop(const struct backend *backend)
{
	return scope_loop(backend->scope);
}

struct scope *backend_scope(const struct backend *backend)
{
	return backend->scope;
}

static void succeed(struct call *call)
{
	call_end(call, NULL);
}

void backend_probe(struct backend *backend, struct scope *scope, backend_done *done, void *context)
{
	static operation *const entry = succeed;
	call_start(call_begin(backend, scope, NULL, done, context), &entry);
}

bool backend_is_settled(const struct backend *backend)
{
	return !backend->is_settled || backend->is_settled(backend);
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
