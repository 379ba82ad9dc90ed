/*
 * The names of a bridge's sandboxes and jobs, which only this machine remembers, under the agent's
 * rules. `stored` is the contents of remembered_file (store/remembered.h).
 */
#pragma once

#include "backend/wire/stored_state.h"
#include "store/remembered.h"

/* Names the jobs, and takes out our scripts and wrappers, and jobs that were ended from here. */
bool names_apply(const struct call *call, json_t *stored, struct job_list *jobs,
                 struct error *error);
/* ERROR_CONFLICT if a running job other than `id` (which may be NULL) has `name`. */
bool names_check_free(const struct job_list *jobs, const char *name, const char *id,
                      struct error *error);

/* The arguments of the rest must last as long as the call. */

/*
 * Gives a new session the lowest free number. `stored` was read before `jobs` were listed, which
 * tells a job that has gone from one that another client has just started.
 */
void names_give_number(struct call *call, json_t *stored, const struct job_list *jobs,
                       struct job *job, state_changed *next);
void names_set(struct call *call, const char *id, const char *name, state_changed *next);
/* For a process with no name that nobody waits for, so that its failure raises an alert. */
void names_note_detached(struct call *call, const char *id, state_changed *next);
/* A bridge cannot forget a job, so `call->job` is kept out of listings from now on. Ends the call.
 */
operation names_hide;

void names_add_sandbox(struct call *call, state_changed *next);
/* Ends the call. */
operation names_forget_sandbox;
