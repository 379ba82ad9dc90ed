/*
 * Finding the git directories and gitfiles of the folders that a sandbox can write. Git runs what
 * their config names, so a sandbox that changed one would run outside at the next `git status`.
 *
 * Git itself is not asked, and all that is read may be a sandbox's work from an earlier run.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"

enum {
	GIT_PATH_LIMIT = 400
};

/* Real paths, sorted, and none beneath another. */
struct git_directories {
	/* In the folders. A submodule that is not checked out is here with its empty folder. */
	struct strv inner;
	/* Elsewhere: those of a worktree or submodule in the folders, which git there needs. */
	struct strv outer;
	char *link;    /* a .git that is a symlink, which no mount can hold in place; or NULL */
	char *closed;  /* a folder of the user's that cannot be looked into, as after chmod 0; or
	                  NULL */
	bool too_many; /* the lists are cut short */
};

/*
 * Finds the repository that each folder is in, those up to two levels down, and the worktrees and
 * submodules of all these. `folders` are real paths.
 */
void git_directories_find(const struct strv *folders, struct git_directories *found);
void git_directories_finish(struct git_directories *found);
