/* What the commands on a copy's changes share: their operands, and their messages. */
#pragma once

#include "cli/outcome.h"
#include "client/changes/merge.h"
#include "client/start/start.h"

/* From the first operand. It is not looked up, since its checkpoints outlive its container. */
bool read_copy_operand(struct invocation *invocation, struct sandbox_ref *sandbox,
                       struct error *error);
bool read_checkpoint_number(const char *text, unsigned least, unsigned *number,
                            struct error *error);
/* The flag of `new`, once the request has its settings. */
bool read_from_checkpoint(struct invocation *invocation, struct start_request *request,
                          struct error *error);

/*
 * Fills in the rest of `request` from the operands, and waits. It says on stderr what the result
 * does not show. The caller finishes `changes`.
 */
bool await_changes(struct invocation *invocation, struct changes_request *request,
                   struct changes *changes, struct error *error);

/* "1 file", "2 files". */
#define COUNTED(count, noun) (count), (count) == 1 ? (noun) : (noun "s")

/* The context of merge_outcome_set, a merge_done. Set all but the outcome. */
struct merge_outcome {
	struct outcome outcome;
	const char *verb; /* "applied" */
	bool with_markers;
};

/* Says what was written. Conflicts are listed, and become the error. */
void merge_outcome_set(void *context, const struct error *error, const struct merge_result *result);
