/* Serves a share link from this machine, over one connection to the session's endpoint. */
#pragma once

#include "client/share/share.h"

/* As share_start, but `lifetime_ms` must be set. */
bool relay_start(struct client *client, struct scope *scope, const struct share_options *options,
                 const struct share_callbacks *callbacks, void *context, struct error *error);
