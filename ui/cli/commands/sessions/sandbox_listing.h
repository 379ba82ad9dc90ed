/* The half of `ls` that lists sandboxes. It reads --all and --json. */
#pragma once

#include "cli/invocation.h"

/* `pattern` is NULL for every sandbox. */
bool sandbox_listing_print(struct invocation *invocation, const struct target *pattern,
                           struct error *error);
