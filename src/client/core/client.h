/*
 * What every operation starts from: the loop, the config and the endpoints. The operations are in
 * the other folders of src/client, one a feature, and nothing in this folder includes those.
 */
#pragma once

#include "backend/backend.h"
#include "store/config.h"

struct client;

/* Takes over `config`. The client has no endpoints yet. */
NEVER_NULL struct client *client_create(struct loop *loop, struct config *config);
/* Destroy its inventories, streams and attachments, and the scopes of its operations, first. */
void client_destroy(struct client *client);

struct loop *client_loop(const struct client *client);
/* Borrowed until the next client_replace_config. */
struct config *client_config(const struct client *client);
void client_replace_config(struct client *client, struct config *config);

/* Takes over `backend`, an endpoint known by its backend_name. The first one is the default. */
void client_add_endpoint(struct client *client, struct backend *backend);
/*
 * It is no longer found or counted, and if it was the default, the first one is. What is under way
 * on it goes on, but a stream on it does not reconnect. Harmless if there is none of that name.
 */
void client_retire_endpoint(struct client *client, const char *name);
/* Makes it the endpoint of the targets that name none. Fails as client_endpoint does. */
bool client_choose_endpoint(struct client *client, const char *name, struct error *error);

/* NULL or "" is the default one. NULL, with ERROR_NOT_FOUND and a suggestion, if there is none. */
struct backend *client_endpoint(const struct client *client, const char *name, struct error *error);
/* In the order in which they were added. */
size_t client_endpoint_count(const struct client *client);
struct backend *client_endpoint_at(const struct client *client, size_t index);
