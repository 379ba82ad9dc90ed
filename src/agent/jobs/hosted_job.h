/* A job that this agent runs: its process, its PTY or pipes, and the feed between them and us. */
#pragma once

#include "agent/jobs/signaller.h"
#include "agent/jobs/spawner.h"
#include "agent/records/keeper.h"
#include "base/list.h"
#include "feed/feed.h"
#include "server/events.h"

enum {
	/* Between asking a job to end and killing it. */
	JOB_GRACE_MS = 500,
};

struct hosted_job_options {
	struct spawn_options spawn; /* with a size for a session, and none for a process */
	int scrollback;
	const struct frame_colors *colors; /* may be NULL */
	uint64_t timeout_ms;               /* 0 is none */
	const char *expected_client;       /* may be NULL */
};

struct job_fd {
	struct hosted_job *hosted;
	int fd; /* -1 once closed */
	struct server_watch *watch;
};

enum {
	UNCLAIMED_EXITS = 4096,
};

/* What all jobs of an agent share. Zero-fill it, and set the first three. */
struct job_host {
	struct server *server;
	/* The job has started, or may have settled, or a client of an ended one has left. */
	void (*changed)(void *context, struct hosted_job *hosted);
	void *context;

	struct record_keeper *records; /* NULL if there is no folder for them */
	bool records_new_jobs;
	uint64_t latest_key_ms; /* in any session */
	uint64_t ended_count;
	/* A ring. A program may end, and be reaped, before its thread has told us its pid. */
	struct {
		int pid, status;
	} unclaimed[UNCLAIMED_EXITS];
	size_t unclaimed_count;
};

/* Others may read the first group, and use `feed`. The owner also sets the job's name and cwd. */
struct hosted_job {
	struct job job; /* its pid is 0 until the program has started */
	struct feed *feed;
	uint64_t traffic;   /* bytes of input and output */
	uint64_t end_order; /* higher for one that ended later */

	struct list link; /* the owner's */
	bool forgotten;   /* the owner's */
	bool unlisted;    /* the owner's: it runs for the agent itself */

	struct kept_record *record; /* the owner opens and closes it; may be NULL */

	struct job_host *host;
	struct list waiters;
	struct spawner *spawner;     /* while it starts */
	struct signaller *signaller; /* from then on */
	struct job_fd input, output, errors;
	int slave;
	int noted_group;
	uint64_t timeout_ms;
	uint64_t busy_ms; /* when it last got input, or wrote in bulk */
	uint64_t input_ms;
	uint64_t memory_kills; /* as counted when it started */
	bool reaped;           /* its first process has ended */
	bool killed;           /* all of its processes were sent SIGKILL */
	struct server_timer *hold_timer, *timeout_timer, *kill_timer, *writer_timer;
};

/*
 * The program starts a moment later. If it cannot, the job ends with status 127 and the reason on
 * its stderr. A session ends with its first process; a process, once its output has closed too.
 */
NEVER_NULL struct hosted_job *hosted_job_start(struct job_host *host,
                                               const struct hosted_job_options *options);
/* One that ended in an earlier run of the agent. Its feed is empty. */
NEVER_NULL struct hosted_job *hosted_job_restore(struct job_host *host, const struct job *job);
/* Closes the PTY or the pipes, and signals nothing. Waiters are dropped uncalled. */
void hosted_job_destroy(struct hosted_job *hosted);
/* Whether it has exited, and has nobody left to kill. */
bool hosted_job_settled(const struct hosted_job *hosted);
/* Its first process has ended, with this status from waitpid. */
void hosted_job_reap(struct hosted_job *hosted, int wait_status);

/* To the first process's group or, once that process has ended, to all that it left running. */
void hosted_job_signal(struct hosted_job *hosted, int signal);
/* To a session's foreground process group. */
void hosted_job_signal_foreground(struct hosted_job *hosted, int signal);
/* SIGTERM to all that it started, and SIGKILL after a grace. `hang_up` adds SIGHUP, for shells. */
void hosted_job_terminate(struct hosted_job *hosted, bool hang_up);
/* The process group that has a session's terminal. */
int hosted_job_foreground(const struct hosted_job *hosted);
/* Whether another process group has a session's terminal than at the last call. */
bool hosted_job_foreground_moved(struct hosted_job *hosted);

struct job_waiter {
	struct list link; /* list_remove ends the wait */
	/* Either may be NULL. The wait ends with the first that is called. */
	void (*started)(struct job_waiter *waiter, const struct error *failure);
	void (*exited)(struct job_waiter *waiter);
};

/* For a job that has not yet done what is waited for. */
void hosted_job_wait(struct hosted_job *hosted, struct job_waiter *waiter);
