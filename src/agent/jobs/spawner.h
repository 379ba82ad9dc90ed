/* Starts a program from a thread, since its folder or its file may be on a disk that hangs. */
#pragma once

#include "agent/jobs/spawn.h"
#include "server/server.h"

struct spawner;

/* Either `child`, whose descriptors are then the callee's, or `error` is NULL. */
typedef void spawner_done(void *context, const struct spawned *child, const struct error *error);

/* Copies the options. The spawner is gone once `done` is called. */
NEVER_NULL struct spawner *spawner_start(struct server *server, const struct spawn_options *options,
                                         spawner_done *done, void *context);
/* `done` is not called. If it is too late to stop the start, the program is killed. Takes NULL. */
void spawner_cancel(struct spawner *spawner);
