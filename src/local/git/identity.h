/* Who the user is to git. */
#pragma once

#include "base/buffer.h"

/*
 * Adds user.name and user.email as lines of a git config, as the user's own config gives them for
 * `project` (which may be NULL). Adds nothing if there is no such config, or no git.
 */
void git_identity_append(struct buffer *config, const char *project);
