/* How much of this machine a sandbox may take: putting that in force, and reading it back. */
#pragma once

#include "local/limits/amounts.h"
#include "local/system/process.h"
#include "proto/settings.h"

/* What the settings ask for, and otherwise the defaults. */
struct amounts limits_wanted(const struct sandbox_settings *settings);

/*
 * Call it once the agent runs, and before it has a job. It sets what limit can be set without a
 * cgroup. If the settings name a limit that is then not in force, that is an error.
 */
bool limits_complete(const struct sandbox_settings *settings, struct process agent,
                     struct error *error);
/* The same error, where it is certain before the start. */
bool limits_check(const struct sandbox_settings *settings, struct error *error);
/* Whether that setting is a limit that limits_check refuses here, whatever its value. */
bool limits_lack_means(const struct setting *setting);

/*
 * Of a running sandbox, a new object: for each of "memory", "cpus" and "pids", whether the kernel
 * has a limit "enforced", and where known the "limit" and what is "used".
 */
json_t *limits_report(const struct sandbox_settings *settings, struct process agent);
