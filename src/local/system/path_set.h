/* Lists of full paths, where each stands for all that lies beneath it. */
#pragma once

#include "base/strv.h"

/* The first of `paths` that is `path` or lies above it; or NULL. */
const char *path_set_above(const struct strv *paths, const char *path);
/* The first that is `path` or lies beneath it; or NULL. */
const char *path_set_beneath(const struct strv *paths, const char *path);
/* Sorts it, so that a folder comes before what it holds, and drops repeats. */
void path_set_sort(struct strv *paths);
/* The same, and drops those that lie beneath another. */
void path_set_reduce(struct strv *paths);

/* Like realpath, but the end of the path need not exist. For the caller to free. */
NEVER_NULL char *path_resolve_partly(const char *path);
/*
 * Like realpath, but NULL if that would follow a link which lies beneath one of `untrusted`: a
 * sandbox may have put it there.
 */
char *path_resolve_trusted(const char *path, const struct strv *untrusted);
/* Adds the full paths of a folder's entries, until `paths` has `limit`. It follows no link. */
void path_list_entries(const char *folder, bool folders_only, size_t limit, struct strv *paths);
