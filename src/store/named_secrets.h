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

/* For a process that starts sandboxes for another machine: it finds only what that has lent it. */
void named_secrets_use_only_lent(void);
NEVER_NULL struct secret_loan *named_secret_lend(const char *name, const char *value);
void named_secret_take_back(struct secret_loan *loan);
/* If named_secret_find failed for want of a loan: the name, within `error`. Else NULL. */
const char *named_secret_not_lent(const struct error *error);
