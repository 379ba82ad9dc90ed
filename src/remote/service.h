/*
 * A background process behind a unix socket, of which there is one however many are started at
 * once. These calls block. A path may be of any length, and its folder must be the user's alone.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Each returns a descriptor, or -1. */
int service_connect(const char *path);
/* Replaces a socket that was left at `path`. Hold the lock. */
int service_listen(const char *path, struct error *error);
/* Held, until it is closed, by whoever makes or removes the socket. */
int service_lock(const char *path, struct error *error);

/* Whether something listens there. */
bool service_answers(const char *path);
/* Closes all that the process inherited but stdin, stdout and stderr. */
void service_close_inherited(void);
/* Exits with 0, and returns in a copy of the process that has no terminal and no output. */
bool service_detach(struct error *error);
