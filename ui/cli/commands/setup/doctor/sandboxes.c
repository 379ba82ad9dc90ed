#include "cli/commands/setup/doctor/checks.h"
#include "cli/limit_text.h"
#include "client/endpoints/endpoints.h"
#include "local/local.h"

#define NEEDS_SYSTEMD "that takes cgroup v2 and a systemd session (Debian: dbus-user-session)"

struct trial_start {
	struct outcome outcome;
	json_t *limits;
};

static void on_checked(void *context, const struct error *error,
                       const struct local_sandbox *sandbox)
{
	struct trial_start *trial = context;
	if (!error)
		trial->limits = json_incref(json_object_get(sandbox->report, "limits"));
	outcome_set(&trial->outcome, error);
}

/* Returns the limits that it had, as a new reference; NULL if it did not start. */
static json_t *try_start(struct invocation *invocation, struct sandbox_settings settings,
                         struct error *error)
{
	struct trial_start trial = {0};
	local_check(invocation->scope, &settings, on_checked, &trial);
	outcome_await(&trial.outcome, invocation, error);
	return trial.limits;
}

static bool can_start(struct invocation *invocation, struct sandbox_settings settings,
                      struct error *error)
{
	json_t *limits = try_start(invocation, settings, error);
	json_decref(limits);
	return limits != NULL;
}

static void report_limit(struct findings *findings, const json_t *limits, const char *name,
                         const char *what, const char *otherwise)
{
	const json_t *limit = json_object_get(json_object_get(limits, name), "limit");
	if (limit)
		findings_add(findings, VERDICT_OK, NULL, "each may have %s %s; --%s changes that",
		             limit_format(name, limit).text, what, name);
	else
		findings_add(findings, VERDICT_NOTE, NEEDS_SYSTEMD, "%s", otherwise);
}

void check_local_sandboxes(struct findings *findings, struct invocation *invocation)
{
	findings->section = "Local sandboxes";
	struct error error;
	json_t *limits = try_start(invocation, (struct sandbox_settings){0}, &error);
	if (!limits) {
		findings_add_error(findings, VERDICT_FAILED, &error);
		return;
	}
	findings_add(findings, VERDICT_OK, NULL, "bubblewrap isolates them, with a seccomp filter");
	report_limit(
		findings, limits, "memory", "of memory",
		"their memory has no limit; their jobs are killed first if the machine runs out");
	report_limit(findings, limits, "pids", "processes and threads",
	             "their processes and threads have no limit");
	json_decref(limits);
	if (can_start(invocation, (struct sandbox_settings){.millicpus = 1000}, &error))
		findings_add(findings, VERDICT_OK, NULL, "--cpus can limit their processor time");
	else
		findings_add(findings, VERDICT_NOTE, NULL, "%s", error.cause);
	if (can_start(invocation, (struct sandbox_settings){.network = SANDBOX_NETWORK_INTERNET},
	              &error))
		findings_add(findings, VERDICT_OK, NULL, "--internet can give them a network");
	else
		findings_add_error(findings, VERDICT_NOTE, &error);
}

static void report_endpoint(struct findings *findings, struct invocation *invocation,
                            const struct backend *backend, struct outcome *test)
{
	const struct endpoint_record *record =
		endpoints_record(invocation->endpoints, backend_name(backend));
	struct error error;
	if (!record)
		return;
	if (outcome_await(test, invocation, &error))
		findings_add(findings, VERDICT_OK, NULL, "%s: %s at %s", record->name,
		             backend_kind(backend), record->url);
	else
		findings_add(findings, VERDICT_FAILED, error.next_step, "%s: %s", record->name,
		             error.cause);
}

void check_endpoints(struct findings *findings, struct invocation *invocation)
{
	findings->section = "Endpoints";
	size_t count = client_endpoint_count(invocation->client);
	/* All at once, so that the wait is that of the slowest. */
	struct outcome *tests = scope_alloc(invocation->scope, count * sizeof(*tests));
	for (size_t i = 0; i < count; i++)
		backend_probe(client_endpoint_at(invocation->client, i), invocation->scope,
		              outcome_set, &tests[i]);
	for (size_t i = 0; i < count && !invocation->interruption; i++)
		report_endpoint(findings, invocation, client_endpoint_at(invocation->client, i),
		                &tests[i]);

	if (invocation->endpoint_error.kind != ERROR_NONE)
		findings_add_error(findings, VERDICT_FAILED, &invocation->endpoint_error);
	else if (count == 1)
		findings_add(findings, VERDICT_OK, NULL,
		             "none but local; add one with: dunemux endpoint add NAME URL");
}
