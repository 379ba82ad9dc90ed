/* What the user is told of a local sandbox besides its settings. */
#pragma once

#include "local/local.h"
#include "local/storage/folder.h"

/* A new object. `info` prints each member as a row, and each item of an array or object too. */
json_t *report_compose(const struct folder *folder, const struct local_sandbox *sandbox,
                       const struct work *work);
/* What to say once, when a sandbox gets its `directory`. NULL if nothing; else for the caller to
 * free. */
char *report_on_directory(const char *name, const struct sandbox_settings *settings);
