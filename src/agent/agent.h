/* dunemux-agent: this machine as one sandbox, behind the createTerminal protocol. */
#pragma once

#include "agent/routes/state.h"

/* Takes the listener. The strings are borrowed. After a failure there is nothing to finish. */
bool agent_init(struct agent *agent, const struct server_options *options, const char *workspace,
                const char *key, struct error *error);
/* Serves until SIGINT, SIGHUP or, unless it stays on that, SIGTERM. */
void agent_run(struct agent *agent);
/* Drops the clients, then ends every process that the agent started, and waits for that. */
void agent_finish(struct agent *agent);
