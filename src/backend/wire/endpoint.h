/* The state of a backend that speaks HTTP: where its server is, and how to be let in. */
#pragma once

#include "backend/driver.h"
#include "base/list.h"
#include "net/origin.h"

struct endpoint {
	char *url; /* NULL for this machine's sandboxes */
	char *ca_file;
	char *key_advice;
	void (*fetch_credentials)(void *source, struct scope *scope, credentials_done *done,
	                          void *context);
	void *credentials_source;

	/* Each string is in locked memory. */
	char *key;
	char **headers;

	struct list helpers; /* commands of ours that run in a bridge's sandboxes */
	const struct script_host *script_host; /* NULL where they are stock processes */
	struct spare *spare;                   /* for the next link; or NULL */
};

NEVER_NULL struct endpoint *endpoint_create(const struct backend_config *config);
void endpoint_destroy(void *state);
void endpoint_set_credentials(struct endpoint *endpoint, const char *key,
                              const char *const *headers);

struct endpoint *call_endpoint(const struct call *call);
/* Borrowed until the loop's next turn. */
struct origin call_origin(const struct call *call);
