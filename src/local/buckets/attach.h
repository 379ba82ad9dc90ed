/* Showing a mount of this machine inside a running sandbox, which needs no root but Linux 5.12. */
#pragma once

#include "base/error.h"
#include "local/system/process.h"

/* Makes the folder `path` as the agent sees it. That must be empty, and be reached by no link. */
bool attach_mount(struct process agent, const char *source, const char *path, bool read_only,
                  struct error *error);
/* It is no error if nothing is mounted there. One that is in use is ERROR_CONFLICT. */
bool detach_mount(struct process agent, const char *path, struct error *error);
