/*
 * A git repository of the user's, and a copy of it that stands alone in a sandbox. Git is asked
 * only where its folders are and what its config says, which runs nothing. For a job's thread.
 */
#pragma once

#include "client/changes/job.h"

/* Zero-filled is none. */
struct repository {
	char *git_folder;     /* of this worktree */
	char *common_folder;  /* that all worktrees share */
	char *format;         /* git's name for its hash */
	struct buffer config; /* all of it, as `git config -z --list` prints it */
};

/* Of the worktree at `top`. It leaves none, with no error, if that has no valid `.git`. */
bool repository_find(struct copy_thread *thread, const char *top, struct repository *repository,
                     struct error *error);
void repository_finish(struct repository *repository);
/* The last value of a key that is written in lower case; or NULL. */
const char *repository_setting(const struct repository *repository, const char *key);

/* Makes the folder `name`, in the sandbox's workspace, a `.git` with no credential or hook. */
bool repository_send(struct copy_job *job, const struct repository *repository, const char *name,
                     struct error *error);
