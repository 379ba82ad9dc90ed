/* Sandboxes on this machine: src/local runs them, and each has our agent behind a unix socket. */
#pragma once

#include "backend/driver.h"

extern const struct driver local_driver;
extern const struct snapshot_operations local_snapshot_operations;
extern const struct network_operations local_network_operations;

/* Ends the call with the `report` of local_list_traffic. */
void local_return_traffic(struct call *call, const json_t *report);
/* A callback for src/local, whose context is the call that it ends. */
void local_end_call(void *context, const struct error *error);
