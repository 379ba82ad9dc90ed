/* The agent's jobs: all that run, and the latest that have exited. */
#pragma once

#include "agent/jobs/hosted_job.h"

struct job_follower {
	struct list link; /* list_remove ends the following */
	/* What a listing says, beyond its ages, may have changed. */
	void (*changed)(struct job_follower *follower);
};

struct job_table {
	struct job_host host;
	struct list jobs; /* oldest first, with those that job_table_lists hides */
	struct list followers;
	struct server_timer *sweep_timer;
	struct server_timer *examine_timer; /* runs only while some job is unsettled */
	uint64_t past_traffic;              /* of the jobs that are gone */
};

void job_table_init(struct job_table *table, struct server *server);
/* Blocks. Lists the jobs that the folder has records of, and keeps those of new ones there
 * unless the budget is 0. */
void job_table_keep_records(struct job_table *table, const char *folder, uint64_t budget);
void job_table_finish(struct job_table *table);

/*
 * The job is the table's, and may be freed on any later turn of the loop. `name` may be NULL.
 * It is listed once its program has started. Returns NULL if it is refused, with ERROR_CONFLICT
 * if a running job has the name.
 */
struct hosted_job *job_table_start(struct job_table *table,
                                   const struct hosted_job_options *options, const char *name,
                                   struct error *error);
bool job_table_rename(struct job_table *table, struct hosted_job *hosted, const char *name,
                      struct error *error);
/* Ends the job with all that it started, and stops listing it once it has exited. */
void job_table_forget(struct job_table *table, struct hosted_job *hosted);

bool job_table_lists(const struct hosted_job *hosted, enum job_kind kind);
struct hosted_job *job_table_find(struct job_table *table, enum job_kind kind, const char *id);
/* The bytes of input and output of every job so far. */
uint64_t job_table_traffic(struct job_table *table);
/* Collects every child that has ended: ours, and the orphans that we inherit. */
void job_table_reap(struct job_table *table);
