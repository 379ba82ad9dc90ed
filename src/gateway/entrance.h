/*
 * The gateway's sockets inside the sandbox. Its DNS server gives every name an address of its own,
 * and asks nobody. It listens at such an address on the allowed ports alone, so where a connection
 * arrives says what it is for, and the kernel refuses all others.
 *
 * One thread at a time may use it. It lasts as long as the process.
 */
#pragma once

#include "gateway/connections.h"
#include "gateway/inside/namespace.h"

struct entrance;

/* With `has_internet`, names that no rule has are left to the sandbox's next DNS server. */
struct entrance *entrance_create(const struct network_namespace *inside, bool has_internet,
                                 struct gateway_connections *connections, struct error *error);
/* It is readable when entrance_serve has work to do. */
int entrance_descriptor(const struct entrance *entrance);
/* Never waits. */
void entrance_serve(struct entrance *entrance);

/* Takes over `policy`. It holds even after a failure, which is about a port that is taken. */
bool entrance_set_policy(struct entrance *entrance, struct policy policy, struct error *error);
/* A new array, with every refusal so far. */
json_t *entrance_traffic(struct entrance *entrance);
