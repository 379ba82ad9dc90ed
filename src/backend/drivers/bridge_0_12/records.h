/* The jobs of the call's sandbox as this machine last saw them, in a state file. */
#pragma once

#include "backend/wire/stored_state.h"

extern const struct state_file records_file;

/*
 * From what stored_state_load gave: sessions, then processes, freed with the call. NULL, having
 * ended the call, on failure.
 */
struct job_list *records_parse(struct call *call, const struct error *failure, const json_t *root);
/* Whether a job has been started from here since the sandbox was last known to be empty. */
bool records_exist(const struct call *call, const json_t *root);
/* Borrowed from `jobs`, or NULL. */
struct job *records_find(const struct job_list *jobs, const char *id);

/*
 * Adds or replaces one, which must last as long as the call. A session with no name is given the
 * lowest free number.
 */
void records_put(struct call *call, struct job *job, state_changed *next);
/* A NULL `id` is for a container that has gone: all its jobs and tunnels are forgotten. */
void records_drop(struct call *call, const char *id, state_changed *next);

/* For what was learnt in passing: nobody waits for these, and a failure is only logged. */
void records_note_gone(const struct call *call, const char *id);
void records_note_exit(const struct call *call, const char *id, struct exit_status status);
