/* The values of named secrets (store/named_secrets.h), found on behalf of a call. */
#pragma once

#include <jansson.h>

#include "backend/driver.h"
#include "loop/scope.h"

/*
 * If `error`, which may be NULL, is for a secret in the locked key store: asks for the passphrase,
 * and returns true. It then runs `again`, or ends the call.
 */
bool call_retry_unlocked(struct call *call, const struct error *error, scope_callback again,
                         void *context);

/* Takes over `values`. */
typedef void secrets_handler(struct call *call, json_t *values);

/*
 * Takes over `names`, an object from any keys to the names of secrets. Goes on with an object from
 * the same keys to their values, or ends the call. It asks for the passphrase if need be.
 */
void secrets_find(struct call *call, json_t *names, secrets_handler *next);
/* The same for {"accessKeyId", "secretAccessKey"}, with which an endpoint signs for a bucket. */
void bucket_keys_find(struct call *call, secrets_handler *next);
