/* What the operations of this folder share: a thread, the store, and the two sides. */
#pragma once

#include "backend/sandboxes.h"
#include "client/changes/changes.h"
#include "client/changes/side/side.h"

/* How much a sandbox may have us read into the store at one look. */
#define SANDBOX_READ_MAX_BYTES (UINT64_C(8) << 30)

struct copy_job;

struct copy_job_type {
	bool (*run)(struct copy_job *job, struct error *error); /* on the thread */
	/* On the loop: runs the caller's callback. `error` is NULL on success. */
	void (*report)(struct copy_job *job, const struct error *error);
	void (*release)(struct copy_job *job); /* may be NULL */
};

/* The first member of an operation's state, which may outlive the caller's scope. */
struct copy_job {
	const struct copy_job_type *type;
	void *context; /* the caller's */
	struct client *client;
	struct backend *backend;
	struct sandbox_ref ref;
	struct ref_text operand; /* the sandbox, in a command that we suggest */
	struct error error;

	struct copy_thread *thread;
	struct transfer_progress progress;
	struct store store;
	struct ignore_rules *rules;
	struct copy_side yours, sandbox;
	bool is_shared;
	bool is_lost; /* the sandbox no longer has the files that were copied */
};

/* `size` zero-filled bytes that start with a job. Fill in the rest, and start it. */
NEVER_NULL void *copy_job_create(struct client *client, const struct sandbox_ref *sandbox,
                                 size_t size, const struct copy_job_type *type, void *context);
void copy_job_start(struct copy_job *job, struct scope *scope);

/* The rest are for its thread. */

enum copy_access {
	COPY_READ,   /* the record and the trees, with no lock */
	COPY_LOOK,   /* the sides too */
	COPY_CHANGE, /* either side, which --dir does not allow */
};

bool copy_job_open(struct copy_job *job, enum copy_access access, struct error *error);
/* Sets what follows from the record, after that was read or changed. */
void copy_job_adopt_record(struct copy_job *job);

enum copy_waking {
	WAKE_NEVER,
	WAKE_IF_UNKNOWN, /* some endpoints cannot tell whether a sandbox runs */
	WAKE_IF_KEPT,    /* only if it keeps its files while it is stopped */
	WAKE_ALWAYS,
};

/* Gives the sandbox's side a volume, unless that would wake it against the caller's will. */
bool copy_job_reach(struct copy_job *job, enum copy_waking waking, struct error *error);
/* Sets `is_lost` if the mark that the upload left in the sandbox has gone. */
bool copy_job_check_mark(struct copy_job *job, struct error *error);
/*
 * Makes the tree of the side's listing what the side holds now. It stays as it was last seen for a
 * sandbox that is out of reach or lost. `only` is as in `struct scan`.
 */
bool copy_job_scan(struct copy_job *job, struct copy_side *side, const json_t *only,
                   struct error *error);
/* Reaches and scans a sandbox that is to be written to, and fails if it has lost its files. */
bool copy_job_scan_awake(struct copy_job *job, const json_t *only, struct error *error);
/* Waits until what was written to the side is on its disk. */
bool copy_job_settle(const struct copy_side *side, struct error *error);
/* Drops from the store what is no longer needed. */
bool copy_job_compact(struct copy_job *job, struct error *error);
