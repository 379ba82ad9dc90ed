/*
 * From what a user typed to the sandbox or job that it means. Nothing here creates or wakes a
 * sandbox. What is not there is ERROR_NOT_FOUND, with the likeliest slip as the next step.
 */
#pragma once

#include "backend/sandboxes.h"
#include "client/core/ref.h"
#include "proto/target.h"

typedef void sandbox_resolved(void *context, const struct error *error,
                              const struct sandbox_ref *ref, const struct sandbox *sandbox);
/* `refs[i]` is `sandboxes[i]`. */
typedef void pattern_resolved(void *context, const struct error *error,
                              const struct sandbox_ref *refs, const struct sandbox *sandboxes,
                              size_t count);
typedef void job_resolved(void *context, const struct error *error, const struct job_ref *ref,
                          const struct job *job);

/* The target's sandbox, whatever job it names. */
void client_resolve_sandbox(struct client *client, struct scope *scope, const struct target *target,
                            sandbox_resolved *done, void *context);
/* The same for a ref, whose endpoint is empty for the default one. */
void client_find_sandbox(struct client *client, struct scope *scope, const struct sandbox_ref *ref,
                         sandbox_resolved *done, void *context);
/* The sandboxes that a name or pattern matches, sorted. No match is ERROR_NOT_FOUND. */
void client_resolve_pattern(struct client *client, struct scope *scope, const struct target *target,
                            pattern_resolved *done, void *context);
/*
 * The job with that name, id or start of an id. If the target names none, the sandbox must have
 * exactly one that is running, or else exactly one at all: more is ERROR_USAGE.
 */
void client_resolve_job(struct client *client, struct scope *scope, const struct target *target,
                        job_resolved *done, void *context);
