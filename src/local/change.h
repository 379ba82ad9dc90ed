/* Changing the settings of a sandbox that exists: local_change in its blocking form. */
#pragma once

#include "local/local.h"
#include "local/storage/folder.h"

/* It locks the folder. `sandbox` is for lifecycle_release, also after a failure. */
bool change_settings(struct folder *folder, const struct settings_edit *edit,
                     const struct work *work, struct local_sandbox *sandbox, struct error *error);
