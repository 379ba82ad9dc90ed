/* Writing the Cloudflare Worker's project from the files that ship with dunemux. This blocks. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct worker_project {
	bool upgraded;    /* it was there already */
	bool has_viewer;  /* this build has the page behind share links */
	struct strv kept; /* the user's files that differ from the ones we would have written */
};

/*
 * Replaces the folder `dunemux` in `directory`, which is ours, and adds the other files where they
 * are missing. `project` starts zero-filled; the caller finishes `kept` whatever the result.
 */
bool worker_project_write(const char *directory, struct worker_project *project,
                          struct error *error);
