/*
 * The certificate authority that one run of one sandbox trusts, so that its gateway can read the
 * requests that are to carry a secret. Its key is never on disk.
 */
#pragma once

#include <openssl/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* The file of those that this machine trusts; NULL if it has none in a usual place. */
const char *authority_system_bundle(void);

/* Makes a new one, and adds its two parts as PEM. */
bool authority_generate(struct buffer *certificate, struct buffer *key, struct error *error);

/* It lasts as long as the process. */
struct authority;

/* NULL if they are not what authority_generate gave. */
struct authority *authority_load(const char *certificate, const char *key);
/* Gives a server's connection a certificate for that name or address. Any thread may call it. */
bool authority_certify(struct authority *authority, SSL *server, const char *host);
