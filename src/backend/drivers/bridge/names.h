/* The names of a bridge's jobs, which only this machine remembers, under the agent's rules. */
#pragma once

#include "backend/driver.h"

/* Names the jobs, and takes out our helpers and wrappers, and jobs that were ended from here. */
bool names_apply(const struct call *call, struct job_list *jobs, struct error *error);
/* ERROR_CONFLICT if a running job other than `id` (which may be NULL) has `name`. */
bool names_check_free(const struct job_list *jobs, const char *name, const char *id,
                      struct error *error);

/* Adds every id that has a name. */
bool names_list_ids(const struct call *call, struct strv *ids, struct error *error);
/*
 * Gives a new session the lowest free number. `older_ids` were listed before `jobs` were, which
 * tells a job that has gone from one that another client has just started.
 */
bool names_give_number(const struct call *call, const struct strv *older_ids,
                       const struct job_list *jobs, struct job *job, struct error *error);

bool names_set(const struct call *call, const char *id, const char *name, struct error *error);
/* A bridge cannot forget a job, so `call->job` is kept out of listings from now on. */
bool names_hide(const struct call *call, struct error *error);
