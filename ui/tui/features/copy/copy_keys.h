/* Copy mode's table of actions, and the keys bound to them. */
#pragma once

#include "store/config.h"
#include "term/key.h"

struct copy_keys;

/* The usual keys, changed by the config's [keys.copy], where it adds mistakes. It may be NULL. */
NEVER_NULL struct copy_keys *copy_keys_create(struct config *config);
/* In place, so that copy modes which borrow the keys can stay open. */
void copy_keys_reload(struct copy_keys *keys, struct config *config);
void copy_keys_destroy(struct copy_keys *keys);

/* For the help screen and the manual. */
struct copy_key_help {
	const char *action; /* its name in the config */
	const char *summary;
	char keys[128]; /* with spaces between */
};

/* False past the last action. */
bool copy_keys_help(const struct copy_keys *keys, size_t index, struct copy_key_help *help);
