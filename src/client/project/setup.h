/* `setup`: proposing the user's tools and dotfiles for [profile.default], and writing them there.
 */
#pragma once

#include "client/core/client.h"

struct setup_proposal {
	struct strv lines; /* of the config, "with = ~/.nvm"; none that the profile has already */
	struct strv withheld; /* paths that are left out, since they seem to hold credentials */
};

/* The proposal lasts as long as the scope. */
typedef void setup_proposed(void *context, const struct setup_proposal *proposal);

void client_propose_setup(struct client *client, struct scope *scope, setup_proposed *done,
                          void *context);
/* Adds those lines to the config file, and to the profiles that the client has. */
void client_accept_setup(struct client *client, struct scope *scope, const struct strv *lines,
                         backend_done *done, void *context);
