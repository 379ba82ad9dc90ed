/*
 * An endpoint in memory, for tests on a manual clock. It runs no programs: a test prints for them,
 * and reads what they were sent. Nothing reaches the code under test until the loop settles.
 */
#pragma once

#include "backend/driver.h"
#include "base/list.h"

enum fake_kind {
	FAKE_LOCAL,  /* can do everything, and its links have every ability */
	FAKE_BRIDGE, /* keeps no files, and its links have none */
	FAKE_0_12,   /* the same, and a passive link does not connect */
};

/* The test may read and change the fields above `link`, here and in the next two. */
struct fake_sandbox {
	struct sandbox sandbox;
	struct list link;
};

struct fake_job {
	struct job job;
	struct strv environment;
	struct buffer input; /* all that arrived */
	int input_ends;      /* how often it was told that there is no more */
	int resizes;         /* requests for a size, also for the one that it has */
	int signal;          /* the last one sent */
	const struct terminal_colors *colors; /* the last that it was told of */
	struct list link;
	struct fake_backend *fake;
	struct fake_sandbox *sandbox;
	struct fake_event *events;
	size_t event_count, event_capacity, first_held;
	struct fake_writer *writers;
};

struct fake_backend {
	struct backend *backend;
	struct driver driver; /* a test may change its capabilities */ /* owns the fake */
	/* While its kind is not ERROR_NONE, every operation and every new link fails with it. */
	struct error failure;
	bool stalled;        /* new operations and links get no answer, ever */
	bool loses_input;    /* what is sent does not arrive */
	bool withholds_acks; /* it arrives, and the link does not say so */
	bool never_confirms; /* the link says only that it was sent */
	bool refuses_resume;
	unsigned requests; /* operations and links so far */
	unsigned starts;   /* how often a sandbox was woken */
	struct list sandboxes, jobs, connections;
	enum fake_kind kind;
	unsigned jobs_made;
};

struct fake_backend *fake_backend_create(struct loop *loop, const char *name, enum fake_kind kind);

struct fake_sandbox *fake_add_sandbox(struct fake_backend *fake, const char *name,
                                      enum sandbox_state state);
/* Adds the sandbox too, if need be, and makes it running. The job runs "bash", at 80x24. */
struct fake_job *fake_add_job(struct fake_backend *fake, const char *sandbox, enum job_kind kind,
                              const char *name);
/* NULL if there is none. A job lasts until it is ended, or its sandbox stopped. */
struct fake_sandbox *fake_find_sandbox(const struct fake_backend *fake, const char *name);
struct fake_job *fake_find_job(const struct fake_backend *fake, const char *sandbox,
                               const char *name);
/* Frees the job, and cuts its links. */
void fake_remove_job(struct fake_job *job);
void fake_stop_sandbox(struct fake_backend *fake, const char *name);

void fake_print(struct fake_job *job, const char *text);
/* As another client would. */
void fake_resize(struct fake_job *job, int cols, int rows);
void fake_exit(struct fake_job *job, int code);
/* Drops what was printed so far, so that a link that has yet to read it finds a gap. */
void fake_forget_output(struct fake_job *job);

/* Drops every link. */
void fake_cut(struct fake_backend *fake);
/* Gives every link the answer to a probe, which also ends a bridge's replay. */
void fake_answer_probe(struct fake_backend *fake, unsigned round_trip_ms);

/* Between fake_backend.c and fake_links.c. */
extern const struct link_operations fake_link_operations;
struct fake_job *fake_job_of(struct call *call);
void fake_release_links(struct fake_job *job);
