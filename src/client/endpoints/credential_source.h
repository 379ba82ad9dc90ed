/* One remote endpoint: how to reach it, and where its key and headers come from when needed. */
#pragma once

#include "base/list.h"
#include "client/endpoints/keyring.h"
#include "store/endpoint_file.h"

struct credential_source {
	struct list link;
	struct keyring *keyring;
	struct endpoint_record record;
	bool stored;  /* otherwise it is a URL from -e or the environment, and named by that */
	bool retired; /* removed, but its backend may still be in use */
	char *key;    /* secrets that were given directly, and come before the record's; or NULL */
	char *headers;
	char *used_key, *used_headers; /* the latest that were fetched, from anywhere; or NULL */
};

NEVER_NULL struct credential_source *credential_source_create(struct keyring *keyring,
                                                              const struct endpoint_record *record);
/* Also takes it off its list. Destroy its backend first. */
void credential_source_destroy(struct credential_source *source);

/* A backend that asks `source` for its secrets. NULL as for backend_create. */
struct backend *credential_source_create_backend(struct credential_source *source,
                                                 struct loop *loop, const char *key_advice,
                                                 struct login_prompts *prompts,
                                                 struct error *error);

/* Fails if the source has secrets, and they would cross a network in the clear, unallowed. */
bool credential_source_check_privacy(const struct credential_source *source, struct error *error);
/* Checks that the file can be read, and sets it by a name that holds from any folder. */
bool credential_source_set_ca_file(struct credential_source *source, const char *path,
                                   struct error *error);
