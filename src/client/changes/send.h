/* Putting files of this machine into a sandbox's workspace, as they are. For a job's thread. */
#pragma once

#include "client/changes/job.h"
#include "tree/entry_refs.h"

/*
 * Adds to `chosen`, unsorted, what `patterns` (as in .gitignore) name below `path`, with all that
 * it holds and the folders on the way. It starts from the entries `among`, or from the top if NULL,
 * and enters a folder that does not match only if a pattern spells out a path through it.
 */
bool send_choose(struct volume *volume, const char *path, const struct manifest *among,
                 const struct strv *patterns, struct manifest *chosen, struct error *error);

/*
 * Copies the sorted `files` below `from` into the workspace's folder `to`, or with NULL into its
 * top. Those that cannot be read are added to `omissions`, or else it fails. For a sandbox on this
 * machine it shares blocks where it can, and each file's `stamp` becomes that of its copy.
 */
bool send_files(struct copy_job *job, const char *from, struct manifest *files, const char *to,
                struct strv *omissions, struct error *error);
/* Copies the sorted `files` between any two volumes, and verifies each. */
bool send_between(struct volume *from_volume, const char *from, const struct entry_refs *files,
                  struct volume *to_volume, const char *to, struct error *error);
