/*
 * A lease that this machine's dunemux processes take in turn: a file in the state folder, which its
 * holder keeps touching. So one that was killed or suspended loses it, but only after 5 seconds,
 * which lets a request that it has already sent get ahead of the next holder's.
 */
#pragma once

#include "loop/scope.h"

struct lease;

/* Not yet taken. `key` is any text. If `scope` goes while it is held, it runs out by itself. */
NEVER_NULL struct lease *lease_create(struct scope *scope, const char *key);
/* Does not wait for another holder. Where no file can be made, it counts as taken. */
void lease_try(struct lease *lease, void (*done)(void *context, bool taken), void *context);
/* Only for one that was taken. */
void lease_give_back(struct lease *lease, void (*done)(void *context, bool taken), void *context);
