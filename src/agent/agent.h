/* dunemux-agent: this machine as one sandbox, behind the createTerminal protocol. */
#pragma once

#include "agent/jobs/roster.h"

struct agent {
	const char *workspace; /* what /workspace stands for; absolute */
	const char *key;       /* NULL if requests need none */
	struct server *server;
	struct roster roster;
	int recitals;          /* replies of the `past` routes that are under way */
	uint64_t traffic;      /* bytes of files and forwarded ports, either way */
	bool stays_on_sigterm; /* the owner may set this before agent_run */
	bool had_sigterm;
	int signal_fd;
	struct server_watch *signal_watch;
};

/* Takes the listener. The strings are borrowed. After a failure there is nothing to finish. */
bool agent_init(struct agent *agent, const struct server_options *options, const char *workspace,
                const char *key, struct error *error);
/* Serves until SIGINT, SIGHUP or, unless it stays on that, SIGTERM. */
void agent_run(struct agent *agent);
/* Drops the clients, then ends every process that the agent started, and waits for that. */
void agent_finish(struct agent *agent);
