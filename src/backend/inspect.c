#include "backend/inspect.h"

#include "backend/dispatch.h"
#include "loop/descriptor.h"

DEFINE_START_1(inspect, list_processes, enum process_list_extent)
DEFINE_START_0(inspect, follow_ports)
DEFINE_START_2(inspect, connect_port, int, int)
DEFINE_START_1(exposures, expose, const struct exposure *)
DEFINE_START_1(exposures, unexpose, int)
DEFINE_START_0(exposures, list_exposures)

void backend_list_processes(struct backend *backend, struct scope *scope, const char *sandbox,
                            enum process_list_extent extent, process_list_done *done, void *context)
{
	struct call_listener listener = {.process_list = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inside = true;
	start_list_processes(call, extent);
}

void backend_follow_ports(struct backend *backend, struct scope *scope, const char *sandbox,
                          void (*changed)(void *context, struct span bytes), backend_done *done,
                          void *context)
{
	struct call_listener listener = {.plain = done, .data = changed, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->inside = true;
	start_follow_ports(call);
}

void backend_connect_port(struct backend *backend, struct scope *scope, const char *sandbox,
                          int port, int fd, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->inside = call->starts_machine = true;
	start_connect_port(call, port, descriptor_own(call->scope, fd));
}

void backend_expose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                         const struct exposure *wanted, exposures_done *done, void *context)
{
	struct call_listener listener = {.exposures = done, .context = context};
	struct call *call = call_create(backend, scope, sandbox, listener);
	struct exposure *copy = call_keep(call, wanted, sizeof(*wanted));
	copy->name = scope_strdup(call->scope, wanted->name);
	start_expose(call, copy);
}

void backend_unexpose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                           int port, backend_done *done, void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, done, context);
	call->inside = true;
	start_unexpose(call, port);
}

void backend_list_exposures(struct backend *backend, struct scope *scope, const char *sandbox,
                            exposures_done *done, void *context)
{
	struct call_listener listener = {.exposures = done, .context = context};
	start_list_exposures(call_create(backend, scope, sandbox, listener));
}
