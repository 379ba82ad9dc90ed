/* Sessions and processes, which are both jobs. To read or type into one, see backend/link.h. */
#pragma once

#include "backend/backend.h"
#include "proto/job.h"

enum {
	REMOTE_HISTORY_LINES = 10000
};

/* Which job an operation is about. */
struct job_address {
	const char *sandbox;
	enum job_kind kind;
	const char *id;
};

struct terminal_colors;

struct job_options {
	enum job_kind kind;
	const char *name;               /* NULL picks one */
	const char *const *argv;        /* NULL or empty, for a session: the sandbox's shell */
	const char *directory;          /* NULL is /workspace, and a relative one starts there */
	const char *const *environment; /* "NAME=value", NULL-terminated; may be NULL */
	int cols, rows;                 /* of a session; 0 is 80x24 */
	/* That an agent keeps of a session; 0 leaves it to the agent. They travel ahead of the
	 * screen on attaching, so one at a URL is asked for at most REMOTE_HISTORY_LINES. */
	int history_lines;
	/* What an agent answers colour queries with, or NULL. Borrowed until the call ends. */
	const struct terminal_colors *colors;
	uint64_t timeout_ms; /* of a process; 0 is none */
	/* The `writer` of the link that is about to be opened, for which an agent then holds the
	 * program back from its first byte; or NULL. */
	const char *writer;
	/* A process's stdin is /dev/null unless one of these is set: the first with
	 * CAN_STREAM_PROCESS, the second without. */
	bool input_from_link;
	const char *input_file; /* an absolute path in the sandbox, which is deleted once open */
	/* If not NULL, set to true where starting the job shows that the sandbox came back empty.
	 */
	bool *found_restarted;
	/* Set by a driver for a process of its own, which is not listed: the scope that follows it.
	 */
	struct scope *owner;
};

typedef void jobs_done(void *context, const struct error *error, const struct job *jobs,
                       size_t count);
typedef void job_done(void *context, const struct error *error, const struct job *job);

/*
 * Sessions and then processes, each oldest first, without our own scripts. A stopped sandbox is
 * not woken: it has none, or if it is on this machine those that are `from_record`.
 */
void backend_list_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                       jobs_done *done, void *context);
/* The same, but it may leave out those that have ended: each `exec` leaves one behind. */
void backend_list_running_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                               jobs_done *done, void *context);
/*
 * Calls `changed` at once, and then whenever that list may have changed; its bytes mean nothing. It
 * ends when the sandbox stops and, over a network, after a while, since a dead link is silent too.
 */
void backend_follow_jobs(struct backend *backend, struct scope *scope, const char *sandbox,
                         void (*changed)(void *context, struct span bytes), backend_done *done,
                         void *context);
/* Wakes the sandbox if it is stopped. A name that a running job has is ERROR_CONFLICT. */
void backend_start_job(struct backend *backend, struct scope *scope, const char *sandbox,
                       const struct job_options *options, job_done *done, void *context);
void backend_rename_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        const char *name, backend_done *done, void *context);
/* Ends it and its children, by force if asking does not do. One that is over is no error. */
void backend_end_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                     backend_done *done, void *context);

/* To a session's foreground job, or to a process. One that is over is ERROR_NOT_FOUND. */
void backend_signal_job(struct backend *backend, struct scope *scope, const struct job_address *job,
                        int signal, backend_done *done, void *context);
/* To any process of the sandbox, by the pid that it has there. Never wakes the sandbox. */
void backend_signal_pid(struct backend *backend, struct scope *scope, const char *sandbox, int pid,
                        int signal, backend_done *done, void *context);

/*
 * For a running session whose links report no size. Hands over a line "ROWS COLS", cut anywhere, at
 * first and soon after each change. It runs a script, and ends with no error when that has
 * had its time.
 */
void backend_watch_size(struct backend *backend, struct scope *scope, const struct job_address *job,
                        void (*lines)(void *context, struct span bytes), backend_done *done,
                        void *context);

/*
 * What the server still holds of its output, in pieces of an asciicast whose duration runs until
 * now. It leaves out what is younger than `before_ms`, and never wakes the sandbox.
 */
void backend_read_past(struct backend *backend, struct scope *scope, const struct job_address *job,
                       uint64_t before_ms, void (*data)(void *context, struct span bytes),
                       backend_done *done, void *context);
/*
 * Its record (record/reader.h), or with `newest_only` just enough for its last screen, in one
 * piece. ERROR_NOT_FOUND if it has none. It never wakes the sandbox.
 */
void backend_read_record(struct backend *backend, struct scope *scope,
                         const struct job_address *job, bool newest_only,
                         void (*data)(void *context, struct span record), backend_done *done,
                         void *context);
