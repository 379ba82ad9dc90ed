/*
 * The gateway: the only way out of a sandbox that has an allow-list. It is `dunemux-agent
 * --gateway`, runs outside the sandbox, and holds its secrets. gateway/control.h says how it is
 * started.
 */
#pragma once

#include "base/error.h"

/* Serves until the sandbox ends, and then ends the process. It returns only if it cannot start. */
void gateway_run(struct error *error);
