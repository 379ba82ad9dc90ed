/* Signals a job's processes. Finding them means reading all of /proc, so a thread does it. */
#pragma once

#include "agent/jobs/descendants.h"
#include "agent/jobs/spawn.h"
#include "server/server.h"

#define SIGNAL_BIT(number) ((uint64_t)1 << ((number)-1))

struct signaller;

/* Called whenever all that was asked for is done. `found` is borrowed for the call. */
typedef void signaller_done(void *context, const struct descendants *found);

NEVER_NULL struct signaller *signaller_create(struct server *server, const struct spawned *child,
                                              signaller_done *done, void *context);
void signaller_destroy(struct signaller *signaller);

/* `signals` is any number of SIGNAL_BITs, sent from the lowest up. With none it only looks. */
void signaller_send(struct signaller *signaller, uint64_t signals, bool leader_has_ended);
bool signaller_busy(const struct signaller *signaller);
