/* Copying a tree on this machine, while untrusted code may be changing it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "loop/work.h"

/*
 * Copies files, folders and links, with their modes and times, to a new folder, and adds their size
 * to `*size`. It follows no link, keeps holes, and shares blocks where the filesystem can.
 */
bool clone_tree(const char *source, const char *destination, const struct work *work,
                uint64_t *size, struct error *error);
