/*
 * A thread for one transfer. Its code reads and writes this machine's files as it pleases, and has
 * errands run on the loop for all else, so the loop never waits for a disk or a checksum.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "loop/scope.h"

struct worker;

/* On the loop. `run` is the thread's; `ended` follows on the loop, and may destroy the worker. */
struct worker *worker_start(struct scope *parent, void (*run)(struct worker *worker, void *context),
                            scope_callback ended, void *context, struct error *error);
/* From now on errands fail with ERROR_CANCELLED, but for those that clean up. */
void worker_cancel(struct worker *worker);
/* Fails every errand, and waits for the thread. `ended` does not run. */
void worker_destroy(struct worker *worker);
/* For what lasts from one errand to the next. It goes before the last errands are failed. */
struct scope *worker_scope(struct worker *worker);

/* Something to do on the loop. Zero-fill it, and keep it until it is awaited or recalled. */
struct errand {
	/* On the loop. It leads to errand_end, at once or later. What it starts goes in `scope`. */
	void (*start)(struct errand *errand);
	bool cleans_up; /* it runs after a cancel too, and for a few seconds at most */
	struct scope *scope;

	struct worker *worker;
	struct list link;
	bool under_way;
	bool recalled;
	struct error error;
};

/* On the loop: a backend_done whose context is the errand. */
void errand_end(void *context, const struct error *error);

/* The rest are for the thread. */

void errand_send(struct worker *worker, struct errand *errand);
bool errand_await(struct errand *errand, struct error *error);
/* Both of the above. */
bool errand_run(struct worker *worker, struct errand *errand, struct error *error);
/* Gives it up, if it is under way, and returns once the loop has let go of it. */
void errand_recall(struct errand *errand);

/* Each of these fails, with ERROR_CANCELLED, once the worker is cancelled. */
bool worker_check(struct worker *worker, struct error *error);
bool worker_sleep(struct worker *worker, int milliseconds, struct error *error);
/* Waits for poll(2)'s `events` on `fd`. */
bool worker_wait_for(struct worker *worker, int fd, short events, struct error *error);
