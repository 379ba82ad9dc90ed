/* Which ended jobs the agent keeps, and how much of their output. doc/processes.md has the rules.
 */
#pragma once

#include "agent/jobs/task.h"

/*
 * `ended` holds settled tasks, and is reordered. Cuts output down where memory is short, and sets
 * `forgotten` on the tasks to drop. Returns in how many ms to ask again, or 0 for no need.
 */
uint64_t retention_apply(struct task **ended, size_t count);
