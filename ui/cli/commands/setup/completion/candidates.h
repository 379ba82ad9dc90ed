/* What could come next on a command line. Finding out wakes nothing, and asks nobody. */
#pragma once

#include "cli/invocation.h"

/* Prints them, one a line. The last of `words` is the one under the cursor, and may be empty. */
void candidates_print(struct invocation *invocation, const char *const *words);
