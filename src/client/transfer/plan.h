/* What has to be written so that one tree holds all that another does. */
#pragma once

#include "client/transfer/copy.h"

/* Zero-filled is empty. It refers to the source's entries, and to its own `top`. */
struct copy_plan {
	struct entry_refs steps;   /* in order; a folder is to be made writable for its files */
	struct entry_refs closing; /* then folders get their own modes and times, deepest first */
	struct entry_refs over_links; /* the steps that have a link in their place, sorted */
	struct entry top;
};

/*
 * A file is left alone only if its checksum is the same. `source` is sorted, and its entries get
 * the checksums that this needs.
 */
bool plan_make(struct copy *copy, const struct tree_copy *tree, const struct entry_refs *source,
               struct copy_plan *plan, struct error *error);
void plan_finish(struct copy_plan *plan);
