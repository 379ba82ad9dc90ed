/*
 * A process and all that it started: its descendants, whatever else is in the session that it
 * leads, and daemons that still have its output open. Members once seen are remembered, since a
 * parent's death cuts the line to them.
 */
#pragma once

#include "agent/jobs/procfs.h"

/* Zero-fill it, and set `leader` or `ancestor`. */
struct process_set {
	int leader;          /* itself a member */
	int ancestor;        /* not a member */
	uint64_t pipes[2];   /* the inodes of the leader's stdout and stderr, or 0 */
	uint64_t started_ms; /* when the leader started, since the machine booted */
	struct census members;
	struct process_info writer; /* a member that has one of the pipes open; else its pid is 0 */
};

void process_set_finish(struct process_set *processes);
/* Looks for members afresh, and returns how many there are. It may block. */
size_t process_set_gather(struct process_set *processes);
/* To the members that were last gathered. */
void process_set_signal(const struct process_set *processes, int signal);
