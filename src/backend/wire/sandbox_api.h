/*
 * Requests of the createTerminal API, which our agent serves too. Each is part of a call, ends it
 * on failure, and otherwise goes on with `next`, whose results are borrowed.
 */
#pragma once

#include "backend/wire/request.h"

void api_ask_running(struct call *call, void (*next)(struct call *call, bool running));
/* Ends the call with ERROR_NOT_FOUND for its sandbox. */
void api_end_no_sandbox(struct call *call);
/* Goes on if the sandbox runs, and otherwise ends the call with ERROR_STOPPED. */
void api_require_running(struct call *call, operation *next);

/* Sessions, then processes. The list is freed with the call. */
void api_list_jobs(struct call *call, void (*next)(struct call *call, struct job_list *jobs));

typedef void job_handler(struct call *call, struct job *job);

/* `options` must last as long as the call. */
void api_start_job(struct call *call, const struct job_options *options, job_handler *next);
/* Gets the snapshot of `call->job`. */
void api_get_job(struct call *call, job_handler *next);
/* The same, but one that is over is ERROR_NOT_FOUND. */
void api_get_running_job(struct call *call, job_handler *next);
/* Ends the call for a job that the server does not know: it is gone, or all its sandbox is. */
void api_end_job_missing(struct call *call);

/* POSTs `signal` to the route of `call->job` that ends in `suffix`. */
void api_send_signal(struct call *call, const char *suffix, int signal, reply_handler *next);
