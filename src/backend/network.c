#include "backend/network.h"

#include "backend/dispatch.h"

DEFINE_START_0(network, list_traffic)

void backend_list_traffic(struct backend *backend, struct scope *scope, const char *sandbox,
                          traffic_done *done, void *context)
{
	struct call_listener listener = {.traffic = done, .context = context};
	start_list_traffic(call_create(backend, scope, sandbox, listener));
}

struct secret_unlocker *backend_secret_unlocker(const struct backend *backend)
{
	static const char owner;
	return backend_state(backend, &owner, sizeof(struct secret_unlocker));
}
