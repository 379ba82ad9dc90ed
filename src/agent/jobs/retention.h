/* Which ended jobs the agent keeps, and how much of their output. doc/processes.md has the rules.
 */
#pragma once

#include "agent/jobs/hosted_job.h"

/*
 * `ended` holds settled jobs, and is reordered. Cuts output down where memory is short, and sets
 * `forgotten` on the jobs to drop. Returns in how many ms to ask again, or 0 for no need.
 */
uint64_t retention_apply(struct hosted_job **ended, size_t count);
