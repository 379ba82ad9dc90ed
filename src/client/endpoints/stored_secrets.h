/* The secrets of store/named_secrets.h, with the passphrase asked for where it is needed. */
#pragma once

#include "client/endpoints/keyring.h"

/* Stores `value`, in place of any that `name` had. Both are copied. */
void stored_secret_set(struct keyring *keyring, struct scope *scope, const char *name,
                       const char *value, backend_done *done, void *context);
/* The function of a `struct secret_unlocker` whose source is the keyring. */
void stored_secrets_unlock(void *keyring, struct scope *scope, backend_done *done, void *context);
