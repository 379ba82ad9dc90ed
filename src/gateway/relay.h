/* Carries the bytes of one connection in both directions, as they come. It blocks. */
#pragma once

#include <openssl/types.h>
#include <stdatomic.h>

#include "gateway/requests.h"

struct relay_side {
	int fd;
	SSL *tls; /* or NULL */
};

/*
 * Until both sides have ended, or `*revoked` is set. `rewriter` gets what the sandbox sends, and
 * may be NULL. It fails with ERROR_DENIED if that refuses, and ERROR_NETWORK if a side was cut.
 */
bool relay_run(struct relay_side inside, struct relay_side outside,
               struct request_rewriter *rewriter, const atomic_bool *revoked, struct error *error);
/* Sends the sandbox a last HTTP reply, which says what went wrong. */
void relay_answer(struct relay_side inside, const struct error *error);
