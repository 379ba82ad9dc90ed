/*
 * Working in a sandbox's network while staying outside it. Whoever made a user namespace has every
 * capability over it, so a socket that was made inside can be bound and configured from here.
 */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include "base/error.h"

struct network_namespace {
	int network;
	int user; /* the one that owns the network */
};

/* The one that process `pid` is in. */
bool namespace_open(struct network_namespace *inside, pid_t pid, struct error *error);
void namespace_close(struct network_namespace *inside);

/* As socket(2), and closed on exec. */
int namespace_socket(const struct network_namespace *inside, int domain, int type, int protocol);
/* A socket that does not block, bound to that address and, for TCP, listening. Sets errno. */
int namespace_listen(const struct network_namespace *inside, int type, struct in_addr address,
                     int port);
