/* This machine's HTTP proxy, as http_proxy, https_proxy and no_proxy name it. */
#pragma once

#include "proto/network.h"

/* The variables that are read here. NULL ends them. */
extern const char *const proxy_variables[];

struct proxy {
	char host[HOST_NAME_SIZE]; /* empty if none is to be used */
	int port;
	char authorization[1024]; /* a whole header line, or empty */
};

/* Port 80 is for http_proxy, and every other for https_proxy. Fails if that one is unusable. */
bool proxy_choose(const char *host, int port, struct proxy *proxy, struct error *error);
/* Makes `fd`, a blocking socket to the proxy, a tunnel to that host. */
bool proxy_tunnel(const struct proxy *proxy, int fd, const char *host, int port,
                  struct error *error);
