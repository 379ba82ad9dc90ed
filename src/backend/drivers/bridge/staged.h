/*
 * Fetches a gzip file from a bridge's /workspace, and hands over what it holds. A bridge alters
 * whatever it takes for text, and leaves gzip alone.
 */
#pragma once

#include "backend/driver.h"

struct staged;

struct staged_callbacks {
	void (*data)(void *context, struct span bytes);
	backend_done *done;
};

/* `name` needs no escaping. It goes with `scope`, which its callbacks may destroy. */
NEVER_NULL struct staged *staged_fetch(struct backend *backend, struct scope *scope,
                                       const char *sandbox, const char *name,
                                       const struct staged_callbacks *callbacks, void *context);
void staged_pause(struct staged *staged, bool paused);
