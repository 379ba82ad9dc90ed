/* Deleting a tree that untrusted code has filled. */
#pragma once

#include "base/error.h"

/*
 * Follows no symlink, enters no mount, and is stopped by neither permissions nor depth. Nothing may
 * be changing the tree meanwhile. A missing one is no error.
 */
bool tree_remove(const char *path, struct error *error);
