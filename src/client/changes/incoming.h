/*
 * One repository of a sandbox, brought here. Its object files are copied as data into a git folder
 * of ours, from which the user's git can fetch, and so check every object. For a job's thread.
 */
#pragma once

#include "client/changes/repository.h"

/* Zero-fill it, and set the first three. It owns its strings and its repository. */
struct incoming {
	struct copy_job *job;
	char *prefix;                 /* of its names in the project: "", or a folder and a slash */
	struct repository repository; /* the user's, at the same place */

	struct git git;
	struct object_id head; /* none if the sandbox has no commit there */
};

/* Makes `git` somewhere below the folder `top`, which the caller removes, and reads `head`. */
bool incoming_fetch(struct incoming *self, const char *top, struct error *error);
void incoming_finish(struct incoming *self);
