/* A job that this agent runs: its process, its PTY or pipes, and the feed between them and us. */
#pragma once

#include "agent/jobs/family.h"
#include "agent/jobs/spawn.h"
#include "base/list.h"
#include "feed/feed.h"
#include "server/events.h"

enum {
	/* Between asking a job to end and killing it. */
	TASK_GRACE_MS = 500,
};

struct task_options {
	struct spawn_options spawn; /* with a size for a session, and none for a process */
	int scrollback;
	uint64_t timeout_ms;         /* 0 is none */
	const char *expected_client; /* may be NULL */
};

struct task_port {
	struct task *task;
	int fd; /* -1 once closed */
	struct server_watch *watch;
};

/* Others may read `job` and `traffic`, and use `feed`. The owner also sets the job's name and cwd.
 */
struct task {
	struct job job;
	struct feed *feed;
	uint64_t traffic; /* bytes of input and output */
	struct list link; /* the owner's */
	bool forgotten;   /* the owner's */
	bool unlisted;    /* the owner's: it runs for the agent itself */

	void (*settled)(void *context);
	void *context;
	struct list waiters;

	struct task_port input, output, errors;
	int slave;
	uint64_t busy_ms; /* when it last got input, or wrote in bulk */
	uint64_t input_ms;
	uint64_t *latest_key_ms; /* in any session: all tasks share it */
	bool reaped;
	struct family family;
	struct server_timer *hold_timer;
	struct server_timer *deadline_timer; /* the timeout; once reaped, the wait for the pipes */
	struct server_timer *kill_timer;
};

/* `settled` is called whenever task_settled may have become true. Returns NULL on failure. */
struct task *task_start(struct server *server, const struct task_options *options,
                        uint64_t *latest_key_ms, void (*settled)(void *context), void *context,
                        struct error *error);
/* Closes the PTY or the pipes, and signals nothing. Waiters are dropped uncalled. */
void task_destroy(struct task *task);
/* Whether it has exited, and has nobody left to kill. */
bool task_settled(const struct task *task);
/* Its process has ended, with this status from waitpid. */
void task_reap(struct task *task, int wait_status);

/* To the first process's group. Like the next, this does nothing once that process has ended. */
void task_signal(struct task *task, int signal);
/* To a session's foreground process group. */
void task_signal_foreground(struct task *task, int signal);
/* SIGTERM to all that it started, and SIGKILL after a grace. `hang_up` adds SIGHUP, for shells. */
void task_terminate(struct task *task, bool hang_up);
/* The pid whose name and directory best say what a session is doing. */
int task_foreground(const struct task *task);

struct task_waiter {
	struct list link; /* list_remove ends the wait */
	void (*exited)(struct task_waiter *waiter);
};

/* For a task that has not exited. */
void task_wait(struct task *task, struct task_waiter *waiter);
