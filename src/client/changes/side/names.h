/* What a path's name alone says of it. No I/O. */
#pragma once

#include <stdbool.h>

/* Whether some file system would take a part of `path` for ".git". */
bool name_may_be_git(const char *path);
/* Whether its last part is exactly ".git", or is a temporary file of ours. */
bool name_is_plumbing(const char *path);
/* Whether a tool may run it, or what it names, without being asked to. `hooks` may be NULL. */
bool name_runs_unasked(const char *path, const char *hooks);
