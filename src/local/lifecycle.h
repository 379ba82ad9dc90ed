/* The operations of local/local.h in their blocking form, for a thread. */
#pragma once

#include "local/local.h"
#include "local/storage/folder.h"

/* Each `sandbox` that these fill in owns its strings, also after a failure. */
void lifecycle_release(struct local_sandbox *sandbox);

/* Takes no lock. Unreadable settings are no failure: they set `damaged`, and `error` says why. */
bool lifecycle_inspect(const struct folder *folder, struct local_sandbox *sandbox,
                       struct error *error);
/* Fails unless the sandbox's `directory`, if it has one, still names the folder that it sees. */
bool lifecycle_check_directory(const struct folder *folder, const struct sandbox_settings *settings,
                               struct error *error);
/* Of a sandbox that must exist. The calls below lock it themselves. */
bool lifecycle_lock(struct folder *folder, const struct work *work, struct error *error);
bool lifecycle_start(struct folder *folder, const struct sandbox_settings *wanted,
                     const struct work *work, struct local_sandbox *sandbox, struct error *error);
bool lifecycle_stop(struct folder *folder, const struct work *work, struct error *error);
bool lifecycle_remove(struct folder *folder, const struct work *work, struct error *error);
