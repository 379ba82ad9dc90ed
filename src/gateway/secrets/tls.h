/* The two TLS connections of a request that is to carry a secret. Each call blocks. */
#pragma once

#include "gateway/secrets/authority.h"

/* It lasts as long as the process. */
struct tls_contexts;

NEVER_NULL struct tls_contexts *tls_contexts_create(struct authority *authority);
/* Reads this machine's trusted authorities, which is slow, ahead of the first need for them. */
void tls_contexts_prepare(struct tls_contexts *contexts);

/* Both give a connection for SSL_free, or NULL. The socket and `host` are borrowed. */

/* With the real host, whose certificate must be trusted and bear its name. */
SSL *tls_connect(struct tls_contexts *contexts, int fd, const char *host, struct error *error);
/* With a program in the sandbox, which must ask for `host` by SNI unless that is an address. */
SSL *tls_accept(struct tls_contexts *contexts, int fd, const char *host, struct error *error);
