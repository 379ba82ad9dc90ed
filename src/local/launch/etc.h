/* An isolated sandbox's /etc: users, hosts and a resolver of its own, and what is public of ours.
 */
#pragma once

#include "local/launch/bubblewrap.h"
#include "proto/settings.h"

bool etc_add(struct bubblewrap *command, const char *sandbox,
             const struct sandbox_settings *settings, struct error *error);
