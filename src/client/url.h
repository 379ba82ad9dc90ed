/* Attaching to a URL: one terminal socket of an application's own, with no endpoint around it. */
#pragma once

#include "client/client.h"
#include "client/ref.h"

/* Whether the text is meant as such a URL: it starts with ws:// or wss://. */
bool url_is_terminal(const char *text);

/*
 * Adds an endpoint for `config->url`, named after its scheme and host whatever `config->name` is,
 * and gives its one session. Contacts nothing. ERROR_USAGE if the URL makes no sense, or if a key
 * or headers would cross a network in the clear and `allow_plain` is not set.
 */
bool client_add_terminal_url(struct client *client, const struct backend_config *config,
                             bool allow_plain, struct job_ref *session, struct error *error);

/* Why nothing but typing and watching can be done in that sandbox, for a menu; or NULL. */
const char *client_limitation(const struct client *client, const struct sandbox_ref *sandbox);
