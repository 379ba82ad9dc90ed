/* The connections that a gateway has accepted. Each has a thread, on which it may block. */
#pragma once

#include "base/list.h"
#include "gateway/secrets/tls.h"
#include "gateway/traffic_log.h"

enum {
	GATEWAY_CONNECTION_LIMIT = 1024
};

/* Zero-fill it, and call list_init on `open`. It lasts as long as the process. */
struct gateway_connections {
	struct traffic_log log;
	struct tls_contexts *tls; /* NULL if there are no secrets */
	pthread_mutex_t lock;     /* of the rest */
	struct list open;
	size_t count;
};

/* Takes over `fd`, on which the sandbox has connected to the address that stands for `host`. */
void connections_add(struct gateway_connections *all, int fd, const char *host, int port,
                     const struct policy *policy);
/* Cuts those that rest on a rule which `policy` no longer has. */
void connections_revoke(struct gateway_connections *all, const struct policy *policy);
