/* Forwarding ports from the TUI, until it ends. Nothing is forwarded unasked. */
#pragma once

#include "client/core/ref.h"
#include "tui/features/processes/processes.h"

/* A menu of the sandbox's new ports to forward, and of every forwarded port to stop. */
void ports_choose(struct ports *ports, const struct sandbox_ref *sandbox);
/* On the same port of this machine's loopback if that is free. A notice says how it went. */
void ports_forward(struct ports *ports, const struct sandbox_ref *sandbox, int port);
/* The port of this machine that leads to it, or 0. */
int ports_local_port(const struct ports *ports, const struct sandbox_ref *sandbox, int port);
