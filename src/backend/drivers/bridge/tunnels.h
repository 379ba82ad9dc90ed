/* A bridge's public tunnels. It has no route that lists them, so they are remembered here. */
#pragma once

#include "backend/driver.h"

void tunnels_expose(struct call *call, const struct exposure *wanted);
void tunnels_unexpose(struct call *call, int port);
/* The second does not ask whether the sandbox still runs. */
operation tunnels_list, tunnels_list_unchecked;
/* For a sandbox whose container is known to have gone, and its tunnels with it. */
void tunnels_forget(const struct call *call);
