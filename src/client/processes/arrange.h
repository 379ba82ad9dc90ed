/* From a process list to the rows of a tree. No I/O. */
#pragma once

#include "client/processes/tree.h"

/* Zero-filled is empty. */
struct arrangement {
	struct process_list process_list;
	struct process_row *rows; /* one for each process of the process list */
	int *ports;
};

void arrangement_finish(struct arrangement *arrangement);
/* Copies a sorted process list in place of the last one, against which CPU use is measured. */
void arrangement_update(struct arrangement *arrangement, const struct process_list *process_list);
