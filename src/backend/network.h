/* What a sandbox with an allow-list has tried to reach, and the secrets that it starts with. */
#pragma once

#include "backend/backend.h"
#include "proto/network.h"

typedef void traffic_done(void *context, const struct error *error, const struct traffic *items,
                          size_t count);

/* Since the sandbox started, latest last. A stopped one is ERROR_STOPPED, and is not woken. */
void backend_list_traffic(struct backend *backend, struct scope *scope, const char *sandbox,
                          traffic_done *done, void *context);

/* Asks for the passphrase, and calls named_secrets_unlock. */
struct secret_unlocker {
	void (*unlock)(void *source, struct scope *scope, backend_done *done, void *context);
	void *source;
};

/* For its owner to fill in. While it is zero-filled, a start that needs a stored secret fails. */
NEVER_NULL struct secret_unlocker *backend_secret_unlocker(const struct backend *backend);
