/* What a sandbox sees of this machine, as a bubblewrap command; and why that command may fail. */
#pragma once

#include "local/launch/bubblewrap.h"
#include "local/storage/folder.h"
#include "proto/settings.h"

/* Where the agent is, seen from inside. */
#define ISOLATED_AGENT "/run/dunemux/dunemux-agent"

/*
 * Adds bubblewrap and its options. It reports the agent's process id on `info_fd`, as JSON.
 * `authorities` is that of a `struct gateway_setup`.
 */
bool isolation_command(const struct folder *folder, const struct sandbox_settings *settings,
                       const char *agent, const char *authorities, int info_fd,
                       struct bubblewrap *command, struct error *error);

/* Whether `printed`, the start of the log, came from bubblewrap. If so, `error` explains it. */
bool isolation_explain(const char *printed, struct error *error);
