/* Clients speak of /workspace, whichever folder that really is. Callers free every result. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

#define WORKSPACE "/workspace"

/* A client's path, which may be relative to /workspace, as a path on this machine. */
NEVER_NULL char *workspace_resolve(const char *workspace, const char *path);
/* The reverse, for an absolute path. */
NEVER_NULL char *workspace_describe(const char *workspace, const char *real_path);
/* From now on WORKSPACE means that folder itself, and only relative paths lead to the workspace. */
void workspace_drop_alias(void);
/* Whether a client's path stays inside /workspace, going by its text alone. */
bool workspace_contains(const char *path);
