/* The inside of struct endpoints, for the files of this folder. */
#pragma once

#include "client/endpoints/credential_source.h"
#include "client/endpoints/endpoints.h"

struct endpoints {
	struct client *client;
	struct keyring *keyring;
	struct login_prompts prompts;
	struct list sources;
	bool chosen_explicitly;
};

/* NULL if there is none, or it was removed. */
struct credential_source *registry_find(const struct endpoints *endpoints, const char *name);
/* Takes over `source`, whatever the result, and gives the client a backend for it. */
bool registry_add(struct endpoints *endpoints, struct credential_source *source,
                  struct error *error);
/* Removes the secrets of `record` that `kept`, which may be NULL, does not share. It blocks. */
bool registry_drop_secrets(const struct endpoint_record *record, const struct endpoint_record *kept,
                           struct error *error);
