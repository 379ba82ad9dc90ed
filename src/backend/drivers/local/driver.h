/* Sandboxes on this machine: src/local runs them, and each has our agent behind a unix socket. */
#pragma once

#include "backend/driver.h"

extern const struct driver local_driver;
extern const struct snapshot_operations local_snapshot_operations;

/* A callback for src/local, whose context is the call that it ends. */
void local_end_call(void *context, const struct error *error);
