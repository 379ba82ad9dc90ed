/*
 * The one way to do what may block, such as any call on a file, away from a server's loop.
 *
 * A work belongs to one request, say, and runs its steps on a thread, one at a time. A thread
 * cannot be interrupted, so `state` may outlive the request: it must own all that a step touches,
 * and while a step is under way the loop must leave those fields alone.
 */
#pragma once

#include "server/server.h"

enum {
	/* Steps beyond these wait for a thread, in the order in which they were started. */
	SERVER_WORK_THREADS = 64,
	SERVER_WORK_RESERVED_THREADS = 16,
};

struct server_work;

typedef void server_work_function(void *state);

/*
 * `key`, which is copied and may be NULL, names what might hang, usually a path. Steps with equal
 * keys run one at a time and in order, so a hung file costs one thread however often it is asked
 * for. `release` frees the state. It is called on a thread, since closing a file may block too.
 */
NEVER_NULL struct server_work *server_work_create(struct server *server, const char *key,
                                                  server_work_function *release, void *state);
/*
 * At any time, also inside `done`. No `done` follows, a step that has not begun is skipped, and
 * `release` is called once a running step has returned. Takes NULL.
 */
void server_work_destroy(struct server_work *work);

/* Lets it use the reserved threads, so that hung files cannot stop jobs from being managed. */
void server_work_use_reserve(struct server_work *work);

/* Calls `step` on a thread, and then `done` on the loop. The work must not be busy. */
void server_work_start(struct server_work *work, server_work_function *step,
                       server_work_function *done);
/* True from server_work_start until just before `done`. */
bool server_work_busy(const struct server_work *work);
/* For a long step to ask, on its thread: whether the work was destroyed, so that it may give up. */
bool server_work_cancelled(const struct server_work *work);
