/* The agent as a guest on somebody's machine (remote/machine.h), which ends by itself. */
#pragma once

#include "agent/routes/state.h"

/*
 * Exits with 0 as soon as an agent listens at `socket_path`. If that is to be this one, it returns
 * the listener, in a background copy of the process. -1 on failure.
 */
int resident_detach(const char *socket_path, struct error *error);

/*
 * In place of agent_run. Once it has no jobs and no clients it exits, and leaves alone what its
 * jobs have put in the background. It returns if a signal asks it to end.
 */
void resident_run(struct agent *agent, const char *socket_path);
