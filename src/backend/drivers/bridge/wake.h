/*
 * A bridge starts a container for every request that finds the sandbox stopped, and only the last
 * of those can be reached afterwards. So one request wakes it, and all other calls wait for that:
 * this process's in a list, and other processes' for a lease.
 */
#pragma once

#include "backend/driver.h"

/*
 * Goes on with `proceed` once the call's sandbox runs, or ends the call. `wake` gets a call of its
 * own, which it ends once the sandbox runs. No two processes are in `wake` for a sandbox at once.
 */
void wake_then(struct call *call, operation *wake, operation *proceed);

/* What the bridge has just said of the call's sandbox. One that runs needs no waking for a moment.
 */
void wake_note_state(const struct call *call, bool running);
/* In `wake` and in `proceed`: whether the sandbox was noted as stopped before this waking. */
bool wake_found_stopped(const struct call *call);
