/* A way out for a sandbox's private network, through slirp4netns or pasta. */
#pragma once

#include "base/error.h"
#include "local/system/daemon.h"

/* The address, inside, that passes DNS questions on to this machine's resolver. */
#define INTERNET_RESOLVER "10.0.2.3"

/* Starts the helper for the network that `agent` is in. It writes its errors to `log_fd`. */
bool internet_start(struct process agent, int log_fd, daemon_recorder record, void *context,
                    struct error *error);
/* Whether that network has its way out yet. */
bool internet_ready(struct process agent);
/* Once it has: shuts it off from this machine, the local network and all private addresses. */
bool internet_confine(struct process agent, struct error *error);
/* The error for a helper that ended, with the start of the log. */
bool internet_explain(const char *printed, struct error *error);
