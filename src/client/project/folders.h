/* Which folder of this machine a remote sandbox is a copy of. Only this machine knows that. */
#pragma once

#include "backend/sandboxes.h"

/*
 * Passes a listing of that backend on, with `copy` set in each sandbox that has one. It copies the
 * listing. Where the endpoint stores that setting itself, `done` is called at once.
 */
void project_add_folders(const struct backend *backend, struct scope *scope,
                         const struct sandbox *sandboxes, size_t count, sandboxes_done *done,
                         void *context);
