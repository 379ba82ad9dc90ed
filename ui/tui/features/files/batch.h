/* Copying several files and folders into one folder, asking before anything there is replaced. */
#pragma once

#include "tui/features/files/files_private.h"

struct batch {
	struct place source;      /* the side that `paths` are on; its own path is not used */
	const struct strv *paths; /* whole paths */
	struct place folder;
	/* Runs once, with the paths that arrived, unless the user declines. May be NULL. */
	void (*arrived)(struct app *app, const struct job_ref *subject, const struct strv *paths);
	struct job_ref subject;
};

/* The batch is copied, and goes on by itself. */
void batch_start(struct app *app, const struct batch *batch);
