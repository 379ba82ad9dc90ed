/* Completing a path that the user has begun to type, on this machine or in a sandbox. */
#pragma once

#include "base/strv.h"
#include "client/transfer/queue.h"

/* Whole paths, spelled as they were begun, sorted, with a slash after each directory. */
typedef void completion_done(void *context, const struct error *error, const struct strv *paths);

/*
 * The paths that start with `begun->path`, at most 1,000. Hidden files are offered only after a
 * dot, and a directory that does not exist has no matches. "~/" is the home folder, on either side.
 */
void complete_path(struct scope *scope, const struct place *begun, completion_done *done,
                   void *context);
