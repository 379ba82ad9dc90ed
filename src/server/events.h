/* Descriptors and timers on a server's loop. Any callback may destroy any watch or timer. */
#pragma once

#include <stdint.h>

#include "server/server.h"

enum {
	SERVER_READABLE = 1,
	SERVER_WRITABLE = 2,
	/* May wait a few milliseconds, to share one turn of the loop with others that say this. */
	SERVER_UNHURRIED = 4,
};

struct server_watch;

/* A hang-up or an error counts as all that was asked for, so that the next call reports it. */
typedef void server_watch_callback(void *context, unsigned ready);

/* Starts out waiting for nothing. The descriptor stays the caller's, and must outlive the watch. */
NEVER_NULL struct server_watch *server_watch_create(struct server *server, int fd,
                                                    server_watch_callback *callback, void *context);
void server_watch_destroy(struct server_watch *watch);
/* `wanted` is any of the flags above. Repeating it costs nothing. */
void server_watch_set(struct server_watch *watch, unsigned wanted);

struct server_timer;

NEVER_NULL struct server_timer *server_timer_create(struct server *server,
                                                    void (*callback)(void *context), void *context);
void server_timer_destroy(struct server_timer *timer);
/*
 * Fires once, replacing any earlier start. A delay of 0 means once the loop has looked at its
 * descriptors, which is how long work is cut into slices.
 */
void server_timer_start(struct server_timer *timer, uint64_t delay_ms);
void server_timer_stop(struct server_timer *timer);
bool server_timer_running(const struct server_timer *timer);
