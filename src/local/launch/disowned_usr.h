/*
 * /usr for a sandbox that root starts. Root's files are that sandbox's own, so it could read the
 * private ones, and have an overlay mount copy a setuid program into its workspace, mode and all.
 */
#pragma once

#include <stdbool.h>

/*
 * A detached mount of /usr in which no file is root's, for the caller to close. -1 where the kernel
 * or the file system has no idmapped mounts, or this root may not mount.
 */
int disowned_usr_open(void);
/* Gives this process mounts of its own, with that one at `folder`. Sets errno on failure. */
bool disowned_usr_attach(int tree, const char *folder);
