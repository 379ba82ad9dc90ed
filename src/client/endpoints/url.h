/* Attaching to a URL: an application's own terminal socket, or a share link. */
#pragma once

#include "client/core/client.h"
#include "client/core/ref.h"

/*
 * Adds an endpoint for `config->url`, named after its scheme and host whatever `config->name` is,
 * and gives its one session. Contacts nothing. ERROR_USAGE if the URL makes no sense, or if a key
 * or headers would cross a network in the clear and `allow_plain` is not set. A share
 * link's token is its key, whatever `config->key` is, and may go in the clear as the link says.
 */
bool client_add_terminal_url(struct client *client, const struct backend_config *config,
                             bool allow_plain, struct job_ref *session, struct error *error);

/* Why nothing but typing and watching can be done in that sandbox, for a menu; or NULL. */
const char *client_limitation(const struct client *client, const struct sandbox_ref *sandbox);
