/* The one merge under apply, revert and sync, and the state of those operations. */
#pragma once

#include "client/changes/job.h"
#include "client/changes/merge.h"

struct merge_job {
	struct copy_job job;
	bool with_markers;
	bool skips_disk; /* it does not wait until what it wrote is on the disk */
	struct merge_result result;
	merge_done *done;
};

/* For `struct copy_job_type`. */
void merge_job_report(struct copy_job *job, const struct error *error);
void merge_job_release(struct copy_job *job);

struct merge_step {
	struct copy_side *target; /* it has just been scanned */
	struct object_id base, theirs;
	const json_t *scanned; /* its keys are the only paths that may be written; or NULL */
	bool moves_base;       /* to `theirs`, once all is written */
};

/* Makes in the target the changes that lead from `base` to `theirs`, and adds to the result. */
bool merge_into(struct merge_job *self, const struct merge_step *step, struct error *error);
/*
 * The same for a sandbox that has not been scanned, where the step's `edits` only modify files. It
 * fails with ERROR_BUSY, and is unfinished, if one of them is not as the base has it.
 */
bool merge_unseen(struct merge_job *self, const struct merge_step *step,
                  const struct file_changes *edits, struct error *error);
/* The side that a merge which was cut off had begun to write; or NULL. */
struct copy_side *merge_unfinished_side(struct copy_job *job);
/* Harmless if there is none. */
bool merge_finish_unfinished(struct merge_job *self, struct error *error);
