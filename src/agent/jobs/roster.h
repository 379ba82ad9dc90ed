/* The agent's jobs: all that run, and the latest that have exited. */
#pragma once

#include "agent/jobs/task.h"

struct roster {
	struct task_host host;
	struct list tasks; /* oldest first, with those that roster_lists hides */
	struct server_timer *sweep_timer;
	uint64_t past_traffic; /* of the tasks that are gone */
};

void roster_init(struct roster *roster, struct server *server);
void roster_finish(struct roster *roster);

/*
 * The task is the roster's, and may be freed on any later turn of the loop. `name` may be NULL.
 * It is listed once its program has started. Returns NULL if it is refused, with ERROR_CONFLICT
 * if a running job has the name.
 */
struct task *roster_start(struct roster *roster, const struct task_options *options,
                          const char *name, struct error *error);
bool roster_rename(struct roster *roster, struct task *task, const char *name, struct error *error);
/* Ends the task with all that it started, and stops listing it once it has exited. */
void roster_forget(struct roster *roster, struct task *task);

bool roster_lists(const struct task *task, enum job_kind kind);
struct task *roster_find(struct roster *roster, enum job_kind kind, const char *id);
/* The bytes of input and output of every job so far. */
uint64_t roster_traffic(struct roster *roster);
/* Collects every child that has ended: ours, and the orphans that we inherit. */
void roster_reap(struct roster *roster);
