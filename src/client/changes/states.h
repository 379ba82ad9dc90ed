/* A copy's checkpoints in its record, and going back to one. For a job's thread. */
#pragma once

#include "client/changes/checkpoints.h"
#include "client/changes/job.h"

/* The sandbox's files, and the base that went with them. */
struct copy_state {
	struct object_id files, base;
};

/* ERROR_NOT_FOUND if there is no such checkpoint. */
bool states_find(const struct store *store, unsigned number, struct copy_state *state,
                 struct error *error);
/* Whether the last checkpoint, or the base if there is none, has these files. */
bool states_end_with(const struct store *store, const struct object_id *files);
struct checkpoint states_describe(const json_t *stored);
/* Of the sandbox as it was last scanned. Set any session in `*checkpoint`, and it gets the rest. */
bool states_add(struct copy_job *job, struct checkpoint *checkpoint, struct error *error);
/* The same, for no session, unless there is one of these files already at the end. */
bool states_add_if_new(struct copy_job *job, struct error *error);
/* Drops the oldest while the store is too large. Call it last: it may take any other tree. */
bool states_keep_to_budget(struct copy_job *job, struct error *error);
/* The sandbox has just been scanned. */
bool states_restore(struct copy_job *job, const struct copy_state *state, struct error *error);
