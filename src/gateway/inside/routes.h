/*
 * Keeping addresses inside a sandbox's network. Such an address counts as the sandbox's own, so a
 * connection to it is refused at once, unless the gateway listens there. Nothing in the sandbox has
 * the capability to change a route.
 */
#pragma once

#include "gateway/inside/namespace.h"
#include "gateway/outside/private_ranges.h"

/* Every IPv4 address, for a network that has only its loopback. */
bool routes_keep_all(const struct network_namespace *inside, struct error *error);
/*
 * The IPv4 `ranges`, for a network whose way out is `device`. `resolver`, the one address of the
 * DNS server behind that device, stays reachable.
 */
bool routes_keep(const struct network_namespace *inside, const char *device,
                 const struct address_ranges *ranges, struct address_range resolver,
                 struct error *error);
