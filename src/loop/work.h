/*
 * The client's one way to do what may block: file calls, hashing, waiting for a lock or a process.
 * Each job has a thread of its own, so a long or hung one holds up no other.
 */
#pragma once

#include "loop/scope.h"

enum {
	/* Threads at once. Further jobs wait for one of these to end, in the order they came. */
	WORK_THREAD_LIMIT = 256
};

struct work;

/*
 * A thread cannot be stopped from outside, so a job may outlive its scope. It must own all that
 * `run` touches, and never point into memory that goes with the scope. loop_destroy waits for it.
 */
struct work_type {
	/* On the thread, with signals blocked. Skipped if the scope goes before it has a thread. */
	void (*run)(void *job, const struct work *work);
	/* On the loop, unless the scope was destroyed. May be NULL. */
	void (*done)(void *context, void *job);
	/* On the loop, last, and always. May be NULL. */
	void (*release)(void *job);
	/*
	 * For a job that lasts until it is told to end, or that waits for the loop; else NULL. It
	 * is called on the loop if the scope goes first, and must make `run` return. Such a job
	 * starts at once, whatever the limit, and loop_settle does not wait for it.
	 */
	void (*interrupt)(void *job);
	/* On the loop, after work_reach_milestone, unless the scope was destroyed. Before `done`.
	 */
	void (*milestone)(void *context, void *job);
};

/* `type` is not copied: make it static. */
void work_start(struct scope *scope, const struct work_type *type, void *job, void *context);

/* On the thread, at most once, while `run` goes on: has the type's `milestone` called. */
void work_reach_milestone(const struct work *work);
/* Lets a long `run` give up once nobody waits for it. */
bool work_cancelled(const struct work *work);
