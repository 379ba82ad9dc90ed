/* What the agent keeps between requests. */
#pragma once

#include "agent/jobs/job_table.h"

struct agent {
	const char *workspace; /* what /workspace stands for; absolute */
	const char *key;       /* NULL if requests need none */
	struct server *server;
	struct job_table jobs;
	int past_replies;      /* replies of the `past` routes that are under way */
	int record_replies;    /* and of the `record` routes */
	uint64_t traffic;      /* bytes of files and forwarded ports, either way */
	bool stays_on_sigterm; /* the owner may set this before agent_run */
	bool had_sigterm;
	int signal_fd;
	struct server_watch *signal_watch;
};
