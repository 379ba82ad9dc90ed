/* Which folder each sandbox is a copy of. Only a local endpoint knows; for others this machine
 * does. */
#pragma once

#include "backend/sandboxes.h"

/* As backend_list_sandboxes, but each copy has its `copy` setting. */
void folders_list_sandboxes(struct backend *backend, struct scope *scope, sandboxes_done *done,
                            void *context);
