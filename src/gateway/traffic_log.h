/* What a sandbox has tried to reach. Past TRAFFIC_LIMIT, the entry that is idle longest goes. */
#pragma once

#include <pthread.h>

#include "gateway/policy.h"

/* Zero-filled is empty. Any thread may use it. */
struct traffic_log {
	pthread_mutex_t lock;
	struct traffic items[TRAFFIC_LIMIT];
	size_t count;
};

/* Counts one connection. `problem` may be NULL, and so may `remedy`, the host to allow. */
void traffic_log_add(struct traffic_log *log, const char *host, int port, bool allowed,
                     const char *problem, const char *remedy);
/* A new array. It leaves out the remedies that `policy` has already. */
json_t *traffic_log_to_json(struct traffic_log *log, const struct policy *policy);
