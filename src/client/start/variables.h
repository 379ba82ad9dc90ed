/* The variables that a job starts with. */
#pragma once

#include "proto/job.h"
#include "proto/settings.h"

/*
 * Puts the sandbox's variables (which may be NULL) and LANG beneath the job's own. A bare NAME gets
 * its value from our environment, and is left out if that has none. So is a variable that is one
 * of the sandbox's secrets: the placeholder stays, whatever an --env-file says.
 */
void variables_complete(struct strv *of_job, enum job_kind kind,
                        const struct sandbox_settings *sandbox);
/* The value that a sandbox's variables give to SHELL, or NULL. Borrowed. */
const char *variables_shell(const struct strv *of_sandbox);
