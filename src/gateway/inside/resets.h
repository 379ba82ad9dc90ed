/*
 * Hearing of the connections that a sandbox's kernel refuses because nothing listens. That is how
 * every refusal ends, on whatever port, so the gateway needs no listener to count one.
 */
#pragma once

#include "gateway/inside/namespace.h"

/* A socket that does not block, or -1 with errno set. */
int resets_open(const struct network_namespace *inside);
/* Where the next refused connection was going. False if there is none for now. */
bool resets_read(int fd, struct in_addr *address, int *port);
