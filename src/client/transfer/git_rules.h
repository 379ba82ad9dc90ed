/*
 * Which files of a tree git would leave out: those that it does not track, and that a .gitignore,
 * info/exclude or the global excludes name. All of that is read as data, through the tree's volume.
 * A repository inside the tree has rules of its own, and nothing inside a .git is ignored.
 */
#pragma once

#include "client/transfer/volume/volume.h"
#include "tree/ignore.h"

struct git_rules;

/* Reads what holds for the folder at `path` from the repository around it. NULL on failure. */
struct git_rules *git_rules_create(struct volume *volume, const char *path, struct error *error);
void git_rules_destroy(struct git_rules *rules);

/*
 * The tree is to be listed a level at a time, from the top. For each level, first read the rules
 * that are among its entries, and then match each entry against those found.
 */
bool git_rules_read(struct git_rules *rules, const struct manifest *level, struct error *error);
struct ignore_rules *git_rules_found(const struct git_rules *rules);
