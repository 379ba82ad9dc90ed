/* The jobs of the call's sandbox as this machine last saw them. Fails as store/state_file.h says.
 */
#pragma once

#include "backend/driver.h"

/* Sessions, then processes; freed with the call. NULL, having ended the call, on failure. */
struct job_list *records_read(struct call *call);
/* Whether a job has been started from here since the sandbox was last known to be empty. */
bool records_exist(const struct call *call);
/* Borrowed from `jobs`, or NULL. */
struct job *records_find(const struct job_list *jobs, const char *id);

/* Adds or replaces one. A session with no name is given the lowest free number. */
bool records_put(const struct call *call, struct job *job, struct error *error);
bool records_drop(const struct call *call, const char *id, struct error *error);
/* For a container that has gone: its tunnels are forgotten too. */
bool records_drop_all(const struct call *call, struct error *error);
