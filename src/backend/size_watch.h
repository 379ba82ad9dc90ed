/* Keeps asking for a session's size, where its links do not report it. */
#pragma once

#include "backend/jobs.h"

/*
 * Told of each size. If none is known within 2 s, or none can be had, it is told 0 by 0 once. It
 * may destroy the scope.
 */
typedef void size_listener(void *context, int cols, int rows);

/* Goes on until `scope` is destroyed or the session ends. `job` is borrowed for as long. */
void size_watch_start(struct scope *scope, struct backend *backend, struct job_address job,
                      size_listener *listener, void *context);
