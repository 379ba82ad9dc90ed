/* From an operand to what it means, waiting for the answer. Nothing here creates a sandbox. */
#pragma once

#include "cli/outcome.h"
#include "client/core/resolve.h"

/* For a command that has the name of `program`: true, with ERROR_USAGE, if `text` is a path. */
bool lookup_refuse_path(const char *text, const char *program, struct error *error);

/* `text` is SANDBOX[@ENDPOINT]. */
bool lookup_sandbox(struct invocation *invocation, const char *text, struct sandbox_ref *sandbox,
                    struct error *error);
/* The same, and returns the sandbox's endpoint. NULL on failure. */
struct backend *lookup_backend(struct invocation *invocation, const char *text,
                               struct sandbox_ref *sandbox, struct error *error);
/* The sandbox of a target, whose /NAME is ignored. */
bool lookup_sandbox_of(struct invocation *invocation, struct target target,
                       struct sandbox_ref *sandbox, struct error *error);

struct matched_sandboxes {
	struct sandbox_ref *refs;
	size_t count;
};

/* SANDBOX may be a pattern. Adds those that are new to `matched`, whose `refs` the caller frees. */
bool lookup_pattern(struct invocation *invocation, const struct target *target,
                    struct matched_sandboxes *matched, struct error *error);

/* A job, as the context of a call that ends in a job_resolved. Starts zero-filled. */
struct found_job {
	struct outcome outcome;
	struct job_ref ref;
	struct ref_text label;
	bool exited;
	bool was_cut_off; /* by a stop or a crash of its sandbox, so that it has no exit status */
	bool is_url; /* see cli/url_target.h: nothing is known of it, not even that it exists */
};

void found_job_set(void *context, const struct error *error, const struct job_ref *ref,
                   const struct job *job);
/* What a user would type for it. */
struct ref_text found_job_target(const struct found_job *found,
                                 const struct invocation *invocation);

/* `text` is a TARGET. */
bool lookup_job(struct invocation *invocation, const char *text, struct found_job *found,
                struct error *error);

struct recording;

/* As job_past_load in client/rewind/job_past.h. */
bool lookup_past(struct invocation *invocation, const struct job_ref *job, struct recording *past,
                 struct error *error);

/* What --pid and the first operand name. */
bool lookup_pid(struct invocation *invocation, struct sandbox_ref *sandbox, int *pid,
                struct error *error);
