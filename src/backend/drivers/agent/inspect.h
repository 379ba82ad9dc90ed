/* The operations of backend/inspect.h, for each kind of endpoint. */
#pragma once

#include "backend/driver.h"

extern const struct inspect_operations agent_inspect_operations;
extern const struct inspect_operations bridge_inspect_operations;
extern const struct inspect_operations bridge_0_12_inspect_operations;

/* The parts of the bridge's table that have a file of their own. */
operation tunnels_expose, tunnels_unexpose, tunnels_list, tunnels_list_unchecked;
/* For a sandbox whose container is known to have gone, and its tunnels with it. */
void tunnels_forget(const struct call *call);
