/* The processes of this machine, as /proc shows them. Any may be gone by the time it is used. */
#pragma once

#include <dirent.h>

#include "proto/process_list.h"

/* All but the command. */
bool procfs_read(int pid, struct process_info *process);
/* The next process of an open /proc, in the same way. False at the end. */
bool procfs_next(DIR *proc, struct process_info *process);
/* A living process of that group: its leader, or else the first that is found. */
bool procfs_read_group(int group, struct process_info *process);
/* Adds the start of /proc/PID/NAME, or of /proc/NAME if `pid` is 0. */
void procfs_read_text(int pid, const char *name, size_t limit, struct buffer *out);
/* Whether it has one of these two pipes open for writing. */
bool procfs_writes_to(int pid, const uint64_t pipe_inodes[2]);
/* Its working directory, to be freed; or NULL. */
char *procfs_directory(int pid);
