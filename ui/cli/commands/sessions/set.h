/* What `set` shares with opening a project. */
#pragma once

#include "cli/invocation.h"
#include "client/core/ref.h"
#include "proto/settings_edit.h"

/* Makes the change. If that needs a restart it asks first, unless --yes was given. */
bool set_change_or_restart(struct invocation *invocation, const struct sandbox_ref *sandbox,
                           struct settings_edit *edit, struct error *error);
