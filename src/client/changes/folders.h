/* Which folder each sandbox is a copy of. A local endpoint says; for others, our records do. */
#pragma once

#include "backend/sandboxes.h"

/* As backend_list_sandboxes, but each copy has its `copy` setting. */
void folders_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context);
/* The same for sandboxes that were found otherwise. `done` may run from inside this call. */
void folders_fill_in(const struct backend *backend, struct scope *scope,
                     const struct sandbox *sandboxes, size_t count, sandboxes_done *done,
                     void *context);
