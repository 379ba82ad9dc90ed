/* The state of a backend that speaks HTTP: where its server is, and how to be let in. */
#pragma once

#include "backend/driver.h"
#include "net/transport/origin.h"

struct endpoint {
	char *url;
	char *ca_file;
	char *key_advice;
	void (*fetch_credentials)(void *source, struct scope *scope, credentials_done *done,
	                          void *context);
	void *credentials_source;

	/* Each string is in locked memory. */
	char *key;
	char **headers;

	struct preconnection *preconnection; /* for the next link; or NULL */
};

/* For a driver's `init`. Without it, the endpoint is zero-filled. */
NEVER_NULL struct endpoint *endpoint_init(struct backend *backend,
                                          const struct backend_config *config);
void endpoint_set_credentials(struct endpoint *endpoint, const char *key,
                              const char *const *headers);

struct endpoint *call_endpoint(const struct call *call);
/* Where its requests go. Borrowed until the loop's next turn. */
struct origin call_origin(const struct call *call);
