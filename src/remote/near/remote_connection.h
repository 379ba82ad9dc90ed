/* A client's hold on the connector of one command: it finds or starts it, and keeps it running. */
#pragma once

#include "base/error.h"
#include "remote/near/login_prompts.h"

struct remote_connection;

struct remote_connection_options {
	const char *endpoint;    /* for prompts */
	const char *const *argv; /* runs the words that are added to it over there */
	const char *identity;    /* tells apart what the same words may lead to; or NULL */
	struct login_prompts *prompts;
};

/* Contacts nothing. It copies the options, and lives as long as the scope. */
NEVER_NULL struct remote_connection *
remote_connection_create(struct scope *scope, const struct remote_connection_options *options);

/* Each connection to `socket_path` is one request to the far end. */
typedef void remote_connected(void *context, const struct error *error, const char *socket_path);

/* Without `installs`, a machine that has never had the agent is ERROR_STOPPED. */
void remote_connection_await(struct remote_connection *connection, struct scope *parent,
                             bool installs, remote_connected *done, void *context);
/* Whether it is connected, or on its way. */
bool remote_connection_is_active(const struct remote_connection *connection);
