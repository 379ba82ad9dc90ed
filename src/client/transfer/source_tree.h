/* What a copy of a tree takes along. */
#pragma once

#include "client/transfer/copy.h"

/*
 * Lists the source, and keeps the files, links and folders that the copy's options do not leave
 * out, with the modes that they are to get. It fails on a listing that no real folder could have.
 */
bool source_tree_list(struct copy *copy, const char *path, struct manifest *tree,
                      struct error *error);
