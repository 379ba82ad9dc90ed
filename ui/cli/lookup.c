#include "cli/lookup.h"

#include <limits.h>
#include <string.h>

#include "base/units.h"
#include "client/rewind/job_past.h"

struct sandbox_lookup {
	struct outcome outcome;
	struct sandbox_ref *sandbox;
};

static void on_sandbox(void *context, const struct error *error, const struct sandbox_ref *ref,
                       const struct sandbox *sandbox)
{
	struct sandbox_lookup *lookup = context;
	if (!error)
		*lookup->sandbox = *ref;
	outcome_set(&lookup->outcome, error);
}

bool lookup_refuse_path(const char *text, const char *program, struct error *error)
{
	struct target target;
	struct error ignored;
	const char *path;
	/* A URL may hold a token, and is not to be repeated. */
	if (strstr(text, "://") || !remote_path_is_remote(text) ||
	    !remote_path_parse(text, &target, &path, &ignored))
		return false;
	error_set(error, ERROR_USAGE, "\"%s\" is a path, and this takes a sandbox", text);
	error_advise(error, "for files, use: dunemux exec %s -- %s PATH",
	             target_format(&target).text, program);
	return true;
}

bool lookup_sandbox_of(struct invocation *invocation, struct target target,
                       struct sandbox_ref *sandbox, struct error *error)
{
	struct sandbox_lookup lookup = {.sandbox = sandbox};
	target.name[0] = '\0';
	client_resolve_sandbox(invocation->client, invocation->scope, &target, on_sandbox, &lookup);
	return outcome_await(&lookup.outcome, invocation, error);
}

bool lookup_sandbox(struct invocation *invocation, const char *text, struct sandbox_ref *sandbox,
                    struct error *error)
{
	struct target target;
	return target_parse(text, TARGET_SANDBOX, &target, error) &&
	       lookup_sandbox_of(invocation, target, sandbox, error);
}

struct backend *lookup_backend(struct invocation *invocation, const char *text,
                               struct sandbox_ref *sandbox, struct error *error)
{
	if (!lookup_sandbox(invocation, text, sandbox, error))
		return NULL;
	return client_endpoint(invocation->client, sandbox->endpoint, error);
}

struct pattern_lookup {
	struct outcome outcome;
	struct matched_sandboxes *matched;
};

static bool is_among(const struct sandbox_ref *ref, const struct sandbox_ref *refs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (sandbox_ref_equals(ref, &refs[i]))
			return true;
	return false;
}

static void on_pattern(void *context, const struct error *error, const struct sandbox_ref *refs,
                       const struct sandbox *sandboxes, size_t count)
{
	struct pattern_lookup *lookup = context;
	struct matched_sandboxes *matched = lookup->matched;
	size_t earlier = matched->count;
	if (!error) {
		matched->refs = xreallocarray(matched->refs, earlier + count, sizeof(*refs));
		for (size_t i = 0; i < count; i++)
			if (!is_among(&refs[i], matched->refs, earlier))
				matched->refs[matched->count++] = refs[i];
	}
	outcome_set(&lookup->outcome, error);
}

bool lookup_pattern(struct invocation *invocation, const struct target *target,
                    struct matched_sandboxes *matched, struct error *error)
{
	struct pattern_lookup lookup = {.matched = matched};
	client_resolve_pattern(invocation->client, invocation->scope, target, on_pattern, &lookup);
	return outcome_await(&lookup.outcome, invocation, error);
}

void found_job_set(void *context, const struct error *error, const struct job_ref *ref,
                   const struct job *job)
{
	struct found_job *found = context;
	if (!error) {
		found->ref = *ref;
		found->exited = job->exited;
		found->was_cut_off = job->from_record && job->exit.code < 0;
		found->label = job_label(job);
	}
	outcome_set(&found->outcome, error);
}

struct ref_text found_job_target(const struct found_job *found, const struct invocation *invocation)
{
	if (found->is_url) {
		struct ref_text host;
		snprintf(host.text, sizeof(host.text), "%s", found->ref.sandbox.endpoint);
		return host;
	}
	return sandbox_ref_format(invocation->client, &found->ref.sandbox, found->label.text);
}

bool lookup_job(struct invocation *invocation, const char *text, struct found_job *found,
                struct error *error)
{
	struct target target;
	if (!target_parse(text, TARGET_WITH_NAME, &target, error))
		return false;
	client_resolve_job(invocation->client, invocation->scope, &target, found_job_set, found);
	return outcome_await(&found->outcome, invocation, error);
}

bool lookup_past(struct invocation *invocation, const struct job_ref *job, struct recording *past,
                 struct error *error)
{
	struct outcome outcome = {0};
	job_past_load(invocation->client, invocation->scope, job, past, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

bool lookup_pid(struct invocation *invocation, struct sandbox_ref *sandbox, int *pid,
                struct error *error)
{
	const char *text = arguments_value(invocation->arguments, "pid");
	uint64_t number;
	if (!parse_number(span_of(text), INT_MAX, &number) || number == 0) {
		error_set(error, ERROR_USAGE, "--pid cannot be \"%s\"", text);
		return error_advise(error,
		                    "give a process's number, as ps shows it in the sandbox");
	}
	*pid = (int)number;
	struct target target;
	return target_parse(invocation->arguments->operands[0], TARGET_WITH_NAME, &target, error) &&
	       lookup_sandbox_of(invocation, target, sandbox, error);
}
