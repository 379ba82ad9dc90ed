/*
 * A process and all that it started: its descendants, and whatever else is in the session that it
 * leads. Members once seen are remembered, since a parent's death cuts the line to them.
 */
#pragma once

#include "agent/jobs/procfs.h"

/* Zero-fill it, and set one of the two. */
struct family {
	int leader;   /* itself a member */
	int ancestor; /* not a member */
	struct census members;
};

void family_finish(struct family *family);
/* Looks for members afresh, and returns how many there are. */
size_t family_gather(struct family *family);
/* To the members that were last gathered. */
void family_signal(const struct family *family, int signal);
