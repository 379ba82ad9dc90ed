/* Bringing a sandbox up: its socket, its agent and its network. */
#pragma once

#include "local/storage/run.h"
#include "proto/settings.h"

/*
 * Blocks until the agent answers, and records the run. The folder must be locked, and `run` empty.
 * settings.json is synced to disk during that wait.
 * On failure, or when the work is cancelled, nothing is left running.
 */
bool launch(const struct folder *folder, const struct sandbox_settings *settings,
            const struct work *work, struct sandbox_run *run, struct error *error);
