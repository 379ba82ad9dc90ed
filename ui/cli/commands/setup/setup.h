#pragma once

#include "cli/invocation.h"

/* Shows what it finds, and asks unless --yes was given. ERROR_CANCELLED if the user takes none. */
bool setup_offer(struct invocation *invocation, struct error *error);
