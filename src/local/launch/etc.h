/* An isolated sandbox's /etc: users, hosts and a resolver of its own, and a little of ours. */
#pragma once

#include "local/launch/bubblewrap.h"
#include "local/local.h"

bool etc_add(struct bubblewrap *command, const char *sandbox, enum local_network network,
             struct error *error);
