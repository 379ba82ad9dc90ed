/*
 * A systemd scope for a sandbox: a cgroup that limits its memory, processor time and tasks.
 * An ordinary user's comes from the user's own service manager, and root's from the system's.
 */
#pragma once

#include "local/limits/amounts.h"
#include "local/system/process.h"

/* Whether there is a service manager to ask. */
bool systemd_scope_available(void);
/* The folder under /sys/fs/cgroup that a new scope will have, to free. NULL if none is available.
 */
char *systemd_scope_plan(const char *sandbox);
/*
 * Makes that scope and moves `launcher`, which has yet to run its program, into it. Whether that
 * worked shows in systemd_scope_limits, and why not in the log, which the launcher must keep open.
 */
void systemd_scope_enter(const char *cgroup, const struct amounts *limits, struct process launcher,
                         int log_fd);

/* Of the sandbox's scope that holds this process: all 0 if none does. */
struct amounts systemd_scope_limits(struct process process);
/* Its memory and tasks, and how many processes were killed for memory. False if it has no scope. */
bool systemd_scope_usage(struct process process, struct amounts *usage, uint64_t *memory_kills);
