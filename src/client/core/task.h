/* What the client's asynchronous operations share. For use within src/client. */
#pragma once

#include "client/core/client.h"
#include "client/core/ref.h"
#include "loop/loop.h"

/* The first member of an operation's state, which is freed with `scope`. */
struct task {
	struct client *client;
	struct scope *scope;
	struct backend *backend;
	struct sandbox_ref sandbox;
	/* Runs the caller's callback, for task_end. */
	void (*report)(struct task *task, const struct error *error);
	void *context; /* the caller's */
};

/* `size` zero-filled bytes that start with a task, in a new child of `parent`. */
NEVER_NULL void *task_create(struct client *client, struct scope *parent, size_t size,
                             void (*report)(struct task *task, const struct error *error),
                             void *context);
/* Sets `backend` and `sandbox`. If there is no such endpoint, the task fails soon. */
bool task_aim(struct task *task, const char *endpoint, const char *sandbox);

/* Reports, and frees the task. `error` is NULL for a success that needs no other argument. */
void task_end(struct task *task, const struct error *error);
/* Fails it on the loop's next turn, for use inside the call that starts the task. */
void task_fail_soon(struct task *task, const struct error *error);

/* The task's sandbox as a user would type it. */
struct ref_text task_sandbox_text(const struct task *task);
