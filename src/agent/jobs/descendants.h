/*
 * A process and all that it started: its descendants, whatever else is in the session that it
 * leads, and daemons that still have its output open. Members once seen are remembered, since a
 * parent's death cuts the line to them.
 */
#pragma once

#include "agent/jobs/procfs.h"

/* Zero-fill it, and set `leader` or `ancestor`. */
struct descendants {
	int leader;          /* itself a member */
	int ancestor;        /* not a member */
	uint64_t pipes[2];   /* the inodes of the leader's stdout and stderr, or 0 */
	uint64_t started_ms; /* when the leader started, since the machine booted */
	struct process_list members;
	struct process_info writer; /* a member that has one of the pipes open; else its pid is 0 */
};

void descendants_finish(struct descendants *processes);
/* Looks for members afresh, and returns how many there are. It may block. */
size_t descendants_gather(struct descendants *processes);
/* To the members that were last gathered. */
void descendants_signal(const struct descendants *processes, int signal);
