/*
 * The values behind --secret. Those that `secret set` stores are in the key store, and
 * secrets.json says which is whose. These calls block, and any thread may make them.
 */
#pragma once

#include "base/strv.h"
#include "store/key_store.h"

/* Adds the stored names, sorted. Needs no passphrase, and nor does removing. */
bool named_secrets_list(struct strv *names, struct error *error);
bool named_secret_store(const struct master_key *master, const char *name, const char *value,
                        struct error *error);
bool named_secret_remove(const char *name, struct error *error);

/* For secret_free: the variable `name` if it is set, or else the stored secret. */
char *named_secret_find(const char *name, struct error *error);
/* Whether that failed only for want of the next call. */
bool named_secret_was_locked(const struct error *error);
/* From now on this process can read the stored ones. It copies the key; NULL takes it away. */
void named_secrets_unlock(const struct master_key *master);
