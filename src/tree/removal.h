/* Deleting a file, or a folder with all that it holds, a step at a time. It follows no link. */
#pragma once

#include "tree/walk.h"

struct removal;

NEVER_NULL struct removal *removal_create(const char *path);
void removal_destroy(struct removal *removal);
/* WALK_ENTRY while there is more to do. A step blocks for a system call or two. */
enum walk_result removal_step(struct removal *removal, struct error *error);
