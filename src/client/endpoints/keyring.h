/*
 * The key store's passphrase, asked for at most once, and only when a secret is needed. Operations
 * that need one wait here until the interface unlocks the ring or refuses to. DUNEMUX_PASSPHRASE
 * answers without anybody being asked.
 */
#pragma once

#include "backend/backend.h"
#include "loop/scope.h"
#include "store/key_store.h"

struct keyring;

/* Takes DUNEMUX_PASSPHRASE out of the environment, so that no program we start inherits it. */
NEVER_NULL struct keyring *keyring_create(struct loop *loop);
/* Destroy the scopes of those who wait first. */
void keyring_destroy(struct keyring *keyring);

/*
 * `needed` is called, from the loop, each time that an operation starts to wait. Sooner or later it
 * must lead to keyring_unlock or keyring_refuse. With NULL, such operations fail at once.
 */
void keyring_on_need(struct keyring *keyring, scope_callback needed, void *context);
/* Whether an operation on that endpoint is waiting; with NULL, on any. */
bool keyring_is_awaited(const struct keyring *keyring, const char *endpoint);
/* The store has no passphrase yet, so the one given sets it: ask for it twice. */
bool keyring_is_new(const struct keyring *keyring);

/* On success those who wait go on. After ERROR_DENIED, a wrong passphrase, they still wait. */
void keyring_unlock(struct keyring *keyring, struct scope *scope, const char *passphrase,
                    backend_done *done, void *context);
/* Fails all who wait now. */
void keyring_refuse(struct keyring *keyring, const struct error *error);

typedef void keyring_opened(void *context, const struct error *error,
                            const struct master_key *master);

/* Waits until the ring is unlocked. `endpoint` is who needs it. */
void keyring_await(struct keyring *keyring, struct scope *scope, const char *endpoint,
                   keyring_opened *done, void *context);
/* After the key store has failed: if our key no longer fits it, the next operation asks again. */
void keyring_lock_if_stale(struct keyring *keyring, const struct error *failure);
