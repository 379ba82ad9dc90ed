/*
 * The endpoints of a client: `local`, the stored ones, and a URL given for this run. Loading them
 * contacts nothing and reads no secret. To change the stored ones, see client/endpoints/edit.h.
 */
#pragma once

#include "client/core/client.h"
#include "client/endpoints/keyring.h"
#include "remote/near/login_prompts.h"
#include "store/endpoint_file.h"

#define LOCAL_ENDPOINT "local"

struct endpoints;

/* Gives the client `local`. */
NEVER_NULL struct endpoints *endpoints_create(struct client *client);
/* After client_destroy, since the client's backends refer to it. */
void endpoints_destroy(struct endpoints *endpoints);

/* What the command line says. Every string may be NULL. */
struct endpoint_choice {
	const char
		*endpoint; /* a name or URL; before DUNEMUX_ENDPOINT and the configured default */
	const char *named_by_target; /* "-" for a target that is itself a URL */
	/* For the endpoint that the target names, or else for the default one. */
	const char *header_file;
	const char *ca_file;
	bool allow_http;
};

/*
 * Gives the client the others, and sets its default. After a failure the client is still usable,
 * with whatever could be loaded. What is wrong with endpoints that were not chosen, or with the
 * configured default, goes among the config's problems.
 */
bool endpoints_load(struct endpoints *endpoints, const struct endpoint_choice *choice,
                    struct error *error);
/* Instead, for changing them: only the stored ones, whatever the environment chooses. */
bool endpoints_load_stored(struct endpoints *endpoints, struct error *error);
/* Whether a flag or DUNEMUX_ENDPOINT made the choice. */
bool endpoints_chosen_explicitly(const struct endpoints *endpoints);

struct keyring *endpoints_keyring(const struct endpoints *endpoints);
struct login_prompts *endpoints_login_prompts(struct endpoints *endpoints);
/* Borrowed until the next change. NULL for `local`, and for a name that the client lacks. */
const struct endpoint_record *endpoints_record(const struct endpoints *endpoints, const char *name);
