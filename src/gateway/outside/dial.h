/* Connecting to an allowed host from this machine. It blocks. */
#pragma once

#include "base/strv.h"
#include "gateway/outside/proxy.h"

struct dial_request {
	const char *host;
	int port;
	const struct strv *named; /* the private addresses that it may lead to */
};

struct dial_result {
	int fd; /* blocking, with a time limit on each call; or -1 */
	/* For port 80, the proxy that `fd` leads to, if any. It takes requests, and is no tunnel.
	 */
	struct proxy proxy;
	char refused[HOST_NAME_SIZE]; /* after ERROR_DENIED: the private address that it led to */
};

/* The name is looked up once, and the address that was judged is the one that is dialled. */
bool dial_host(const struct dial_request *request, struct dial_result *result, struct error *error);
/* Sends small writes at once, and gives blocking calls a time limit. */
void dial_tune_socket(int fd);
