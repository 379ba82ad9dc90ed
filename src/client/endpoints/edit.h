/* Changing the stored endpoints. Each change holds at once in this client, and in later ones. */
#pragma once

#include "client/endpoints/endpoints.h"

/* How to get in, as the user typed or pasted it. Any string may be NULL. */
struct endpoint_access {
	const char *key; /* at most one of this and the next */
	const char *key_command;
	const char *header_file;
	const char *ca_file;
	bool allow_http;
	bool untested; /* store it without contacting the endpoint */
};

typedef void endpoint_saved(void *context, const struct error *error,
                            const struct endpoint_record *record);

/* What endpoints_add would refuse before contacting anything, for asking no more than is useful. */
bool endpoints_check_new(const struct endpoints *endpoints, const char *name, const char *url,
                         struct error *error);
/* NULL, with ERROR_NOT_FOUND and a suggestion, or ERROR_USAGE for `local`. */
const struct endpoint_record *endpoints_find_stored(const struct endpoints *endpoints,
                                                    const char *name, struct error *error);

/*
 * Both test the endpoint first, which starts no container, and store nothing if that fails. With a
 * key or headers to store, they then wait for the keyring.
 */
void endpoints_add(struct endpoints *endpoints, struct scope *scope, const char *name,
                   const char *url, const struct endpoint_access *access, endpoint_saved *done,
                   void *context);
/* What `access` leaves out stays as it is. */
void endpoints_change_access(struct endpoints *endpoints, struct scope *scope, const char *name,
                             const struct endpoint_access *access, endpoint_saved *done,
                             void *context);

/* Makes it the default. ERROR_CONFLICT if the config file names another. */
void endpoints_use(struct endpoints *endpoints, struct scope *scope, const char *name,
                   backend_done *done, void *context);
/* Forgets it and its secrets. Its sandboxes are not touched. */
void endpoints_remove(struct endpoints *endpoints, struct scope *scope, const char *name,
                      backend_done *done, void *context);
