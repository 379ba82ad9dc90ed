/* When memory or tasks run out, it must be a job that suffers and not the agent. */
#pragma once

#include <stdint.h>

/* Call it first: an agent that has hidden its key can no longer open its own files in /proc. */
void scarcity_init(void);

/*
 * A program that is started between these two is first in line for the kernel's OOM killer, and
 * leaves a few of the sandbox's tasks to the agent. Any number of threads may be between them.
 */
void scarcity_begin_spawn(void);
void scarcity_end_spawn(void);

/* How many processes were ever killed for memory: in our cgroup if it is in sight, else anywhere.
 */
uint64_t scarcity_memory_kills(void);
/* One line, for a job that died of SIGKILL while that count rose. */
const char *scarcity_explain_kill(void);
