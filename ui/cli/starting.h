/* What the commands that start a job share. */
#pragma once

#include "cli/lookup.h"
#include "client/start/start.h"

/*
 * Fills in the job's argv, --cwd and --env, and leaves the rest of `job` alone. What it points to
 * lasts as long as the invocation's scope.
 */
bool starting_read_flags(struct invocation *invocation, struct job_options *job,
                         struct error *error);

/* The flags that are sandbox settings. Their strings last as long as the invocation's scope. */
bool starting_read_settings(struct invocation *invocation, struct sandbox_settings *settings,
                            struct error *error);

/* Has the request's progress and warnings printed. */
void starting_report(struct start_request *request);

/* Starts the job, reporting as above, and waits until it runs. */
bool starting_await(struct invocation *invocation, struct start_request *request,
                    struct found_job *started, struct error *error);
