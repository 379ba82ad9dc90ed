/* What keeps a sandbox from the kernel's riskier calls, from root's rights, and within its limits.
 */
#pragma once

#include "local/launch/bubblewrap.h"
#include "proto/settings.h"

/* For one start. */
struct guards {
	char *cgroup; /* the folder under /sys/fs/cgroup that it will run in, or NULL */
	/* Under root: a mount from disowned_usr.h, and the folder where the launcher attaches it.
	 */
	int usr_mount;
	char *usr_folder; /* NULL if there is no such mount */
};

/* Whatever it returns, finish them. */
bool guards_init(struct guards *guards, const char *sandbox,
                 const struct sandbox_settings *settings, struct error *error);
void guards_finish(struct guards *guards);

/* Adds /usr, /dev, /tmp and /sys, and the seccomp filter. */
bool guards_add(struct bubblewrap *command, const struct sandbox_settings *settings,
                struct error *error);
/* In the launcher's own process, before it runs bubblewrap. Sets errno on failure. */
bool guards_prepare_launcher(const struct guards *guards);
/* From outside, while the launcher waits to run its program with `log_fd` as its stdout. */
void guards_confine_launcher(const struct guards *guards, const struct sandbox_settings *settings,
                             struct process launcher, int log_fd);
