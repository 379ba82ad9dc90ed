/* Starting a running sandbox's gateway, changing its rules, and asking what it has seen. */
#pragma once

#include "local/storage/run.h"
#include "proto/settings.h"

/*
 * Starts the gateway if one is needed and none runs, and makes the settings' rules hold. `secrets`
 * is that of a `struct gateway_setup`. The folder must be locked.
 */
bool gateway_apply(const struct folder *folder, const struct sandbox_settings *settings,
                   json_t *secrets, struct sandbox_run *run, struct error *error);
/* Whether the new rules need something that a sandbox gets only when it starts. */
bool gateway_needs_restart(const struct sandbox_settings *before,
                           const struct sandbox_settings *after, const struct sandbox_run *run);

/* A new array of what proto/network.h calls traffic; or NULL. */
json_t *gateway_list_traffic(const struct folder *folder, const struct sandbox_settings *settings,
                             struct error *error);
