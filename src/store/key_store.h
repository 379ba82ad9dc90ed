/*
 * Secrets on disk, each encrypted under one passphrase (Argon2id, XChaCha20-Poly1305). A secret is
 * bound to its owner, an endpoint's URL, and opens for no other. The file is a store/state_file.h,
 * and fails as one does.
 */
#pragma once

#include "base/error.h"

enum {
	SECRET_ID_SIZE = 17
};

/* What a passphrase opens the store with. */
struct master_key;

/* An empty store has no passphrase yet: the first secret sets it. */
bool key_store_is_empty(bool *empty, struct error *error);

/* Slow on purpose: call it on a thread. NULL, with ERROR_DENIED, for the wrong passphrase. */
struct master_key *key_store_unlock(const char *passphrase, struct error *error);
NEVER_NULL struct master_key *master_key_copy(const struct master_key *master);
void master_key_destroy(struct master_key *master);

/*
 * Both fail with ERROR_CONFLICT if the store has been started afresh since it was unlocked.
 * Adding fills in `id`. What is read is for secret_free.
 */
bool key_store_add(const struct master_key *master, const char *owner, const char *secret,
                   char id[SECRET_ID_SIZE], struct error *error);
char *key_store_read(const struct master_key *master, const char *owner, const char *id,
                     struct error *error);

/* Needs no passphrase. The last secret takes the passphrase with it. An unknown id is no error. */
bool key_store_remove(const char *id, struct error *error);
