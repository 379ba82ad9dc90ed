/*
 * The client's event loop, and its only source of time.
 *
 * Timers, hooks, watches and signals each belong to a scope and go with it, which may happen inside
 * their own callbacks.
 */
#pragma once

#include <stdint.h>

#include "loop/scope.h"

/* Also makes the process ignore SIGPIPE, so that a closed peer is an error like any other. */
NEVER_NULL struct loop *loop_create(void);
/* Destroys loop_scope(), and waits for work that is on a thread. Not from inside a callback. */
void loop_destroy(struct loop *loop);
/* The scope that all others descend from. */
NEVER_NULL struct scope *loop_scope(struct loop *loop);

/* Runs until loop_stop. It can be run again afterwards, but never from inside a callback. */
void loop_run(struct loop *loop);
/* Called while the loop is not running, it makes the next loop_run return at once. */
void loop_stop(struct loop *loop);
/* Sleeps until something happens, and handles it. */
void loop_run_once(struct loop *loop);

/* Milliseconds from an arbitrary start; never 0. */
uint64_t loop_now(const struct loop *loop);

/* For tests: a loop whose clock moves only by loop_advance. Descriptors and threads stay real. */
NEVER_NULL struct loop *loop_create_manual(void);
/* Handles all that is ready, and all that this makes ready, threads included, without waiting. */
void loop_settle(struct loop *loop);
/* Moves a manual clock on, stopping at each timer's moment to settle. */
void loop_advance(struct loop *loop, uint64_t milliseconds);

/* Calls back once, soon, and not from inside this call. Calls are made in the order asked. */
void loop_defer(struct scope *scope, scope_callback callback, void *context);

/* A timer fires once for each start. It is created stopped. */
struct loop_timer;

NEVER_NULL struct loop_timer *loop_timer_create(struct scope *scope, scope_callback callback,
                                                void *context);
/* Ends it before its scope. Accepts NULL. */
void loop_timer_destroy(struct loop_timer *timer);
/* Replaces an earlier start. A delay of 0 fires on the next turn, on a manual clock too. */
void loop_timer_start(struct loop_timer *timer, uint64_t delay_ms);
void loop_timer_stop(struct loop_timer *timer);
bool loop_timer_running(const struct loop_timer *timer);

/* A hook runs on every turn, just before the loop may sleep. It wakes nothing itself. */
void loop_hook_create(struct scope *scope, scope_callback callback, void *context);

/* A watch calls back for as long as a descriptor is ready. It is created with no events. */
struct loop_watch;

enum loop_event {
	LOOP_READABLE = 1,
	LOOP_WRITABLE = 2,
};

/* A hang-up or an error counts as every event asked for: the read or write will tell which. */
typedef void (*loop_watch_callback)(void *context, unsigned events);

/*
 * The descriptor stays the caller's, with its flags unchanged, and must outlive the watch. Returns
 * NULL if it has a watch already, or is of a kind that cannot be waited for, like a regular file.
 */
struct loop_watch *loop_watch_create(struct scope *scope, int fd, loop_watch_callback callback,
                                     void *context);
/* A mask of loop_event; 0 pauses the watch. */
void loop_watch_set(struct loop_watch *watch, unsigned events);

/* Delivers a signal on the loop. When its last receiver goes, the default action is back. */
typedef void (*loop_signal_callback)(void *context, int number);

void loop_signal_create(struct scope *scope, int number, loop_signal_callback callback,
                        void *context);
