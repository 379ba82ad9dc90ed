/* Which of a sandbox's jobs a user means. `where` is the sandbox as they would type it. */
#pragma once

#include "proto/job.h"

/*
 * By name, id or the start of an id, in that order; of namesakes, the running or else the newest.
 * NULL with ERROR_NOT_FOUND, or with ERROR_USAGE if several ids start that way.
 */
const struct job *match_named_job(const struct job *jobs, size_t count, const char *name,
                                  const char *where, struct error *error);
/* The only one that is running, or else the only one. */
const struct job *match_only_job(const struct job *jobs, size_t count, const char *where,
                                 struct error *error);
/* NULL if no session is running. */
const struct job *match_newest_session(const struct job *jobs, size_t count);
