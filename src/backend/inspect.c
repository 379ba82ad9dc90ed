#include "backend/inspect.h"

#include "backend/dispatch.h"
#include "loop/descriptor.h"

void backend_take_census(struct backend *backend, struct scope *scope, const char *sandbox,
                         enum census_extent extent, census_done *done, void *context)
{
	struct call_listener listener = {.census = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inspection.extent = extent;
	call_start_inside(call, &backend->inspect.take_census);
}

void backend_connect_port(struct backend *backend, struct scope *scope, const char *sandbox,
                          int port, int fd, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->inspection.port = port;
	call->inspection.fd = descriptor_own(call->scope, fd);
	call_start_inside(call, &backend->inspect.connect_port);
}

void backend_expose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                         const struct exposure *wanted, exposures_done *done, void *context)
{
	struct call_listener listener = {.exposures = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inspection.port = wanted->port;
	call->inspection.is_public = wanted->is_public;
	call->name = scope_strdup(call->scope, wanted->name);
	call_start(call, &backend->inspect.expose);
}

void backend_unexpose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                           int port, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->inspection.port = port;
	call_start(call, &backend->inspect.unexpose);
}

void backend_list_exposures(struct backend *backend, struct scope *scope, const char *sandbox,
                            exposures_done *done, void *context)
{
	struct call_listener listener = {.exposures = done, .context = context};
	call_start(call_create(backend, scope, sandbox, listener),
	           &backend->inspect.list_exposures);
}
