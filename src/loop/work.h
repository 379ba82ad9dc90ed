/* Blocking work, such as file I/O and hashing, on the loop's few threads. */
#pragma once

#include "loop/scope.h"

struct work;

/*
 * A thread cannot be interrupted, so a job may outlive its scope. It must own all that `run`
 * touches, and never point into memory that goes with the scope.
 */
struct work_type {
	/* On a thread. Skipped if the scope is destroyed before a thread is free. */
	void (*run)(void *job, const struct work *work);
	/* On the loop, unless the scope was destroyed. */
	void (*done)(void *context, void *job);
	/* On the loop, last, and always. May be NULL. */
	void (*release)(void *job);
};

/* `type` is not copied: make it static. */
void work_start(struct scope *scope, const struct work_type *type, void *job, void *context);

/* Lets a long `run` give up once nobody waits for it. */
bool work_cancelled(const struct work *work);
