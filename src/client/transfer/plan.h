/* What has to be written so that one tree holds all that another does. */
#pragma once

#include "client/transfer/copy.h"

/* Zero-filled is empty. */
struct copy_plan {
	struct manifest steps;   /* in order; a folder is writable while its files go in */
	struct manifest closing; /* then folders get their own modes and times, deepest first */
	struct manifest present; /* what the destination had */
};

/* A file is left alone only if its checksum is the same. `source` gets the checksums it needs. */
bool plan_make(struct copy *copy, const struct tree_copy *tree, const struct manifest *source,
               struct copy_plan *plan, struct error *error);
void plan_finish(struct copy_plan *plan);
