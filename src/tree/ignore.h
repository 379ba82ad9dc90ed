/*
 * Git's ignore rules for one tree, from all the files that hold some. Folders are known by their
 * whole paths, since rules may lie above the tree. No I/O.
 */
#pragma once

#include "proto/json.h"
#include "tree/filter.h"

struct ignore_rules;

/* `tree` is the absolute path of the folder that names are below. */
NEVER_NULL struct ignore_rules *ignore_rules_create(const char *tree);
void ignore_rules_destroy(struct ignore_rules *rules);

/*
 * Each gives a filter to add rules to, until the next call. The first makes `top` the top of a
 * repository, above which no rule counts, and is for its global excludes and info/exclude. The
 * second is for a folder's .gitignore.
 */
struct filter *ignore_rules_add_top(struct ignore_rules *rules, const char *top, bool ignores_case);
struct filter *ignore_rules_add_folder(struct ignore_rules *rules, const char *folder);
/* No rule holds for a file that git tracks. False once they are more than a manifest can hold. */
bool ignore_rules_track(struct ignore_rules *rules, const char *top, const char *name);

/* Ask about a folder before what it holds. Nothing inside a .git is ignored. */
bool ignore_rules_match(struct ignore_rules *rules, const char *name, bool is_directory);
bool name_is_in_git_folder(const char *name);

/* Of the tracked files, this keeps those that were asked about and that a rule names. */
json_t *ignore_rules_to_json(const struct ignore_rules *rules);
NEVER_NULL struct ignore_rules *ignore_rules_from_json(const char *tree, const json_t *object);
