/*
 * A thread for one transfer. Its code reads and writes this machine's files as it pleases, and has
 * calls run on the loop for all else, so the loop never waits for a disk or a checksum.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "loop/scope.h"

struct copy_thread;

struct copy_thread_callbacks {
	void (*run)(struct copy_thread *thread, void *context); /* on the thread */
	/* One of these follows on the loop, and the copy_thread is then gone. */
	scope_callback ended, abandoned;
};

/* These are for the loop. The thread goes with `parent`, and `context` must last until it has. */
struct copy_thread *copy_thread_start(struct scope *parent,
                                      const struct copy_thread_callbacks *callbacks, void *context,
                                      struct error *error);
/* From now on calls fail with ERROR_CANCELLED, but for those that clean up. */
void copy_thread_cancel(struct copy_thread *thread);
/* For what lasts from one call to the next. It goes before the last calls are failed. */
struct scope *copy_thread_scope(struct copy_thread *thread);

/* Something to do on the loop. Zero-fill it, and keep it until it is awaited or recalled. */
struct loop_call {
	/* On the loop. It must lead to loop_call_end. What it starts goes in `scope`. */
	void (*start)(struct loop_call *call);
	bool cleans_up; /* it runs after a cancel too, and for a few seconds at most */
	struct scope *scope;

	struct copy_thread *thread;
	struct list link;
	bool under_way;
	bool recalled;
	struct error error;
};

/* On the loop: a backend_done whose context is the call. */
void loop_call_end(void *context, const struct error *error);

/* The rest are for the thread. */

void loop_call_send(struct copy_thread *thread, struct loop_call *call);
bool loop_call_await(struct loop_call *call, struct error *error);
/* Both of the above. */
bool loop_call_run(struct copy_thread *thread, struct loop_call *call, struct error *error);
/* Gives it up, if it is under way, and returns once the loop has let go of it. */
void loop_call_recall(struct loop_call *call);

/* For the calls of src/tree that take such a function. */
bool copy_thread_is_cancelled(const void *thread);
/* Each of these fails, with ERROR_CANCELLED, once the thread is cancelled. */
bool copy_thread_check(struct copy_thread *thread, struct error *error);
bool copy_thread_sleep(struct copy_thread *thread, int milliseconds, struct error *error);
/* Waits for poll(2)'s `events` on `fd`. */
bool copy_thread_wait_for(struct copy_thread *thread, int fd, short events, struct error *error);
