#include "cli/commands/setup/doctor/checks.h"
#include "client/endpoints/endpoints.h"
#include "local/local.h"

static bool can_start(struct invocation *invocation, enum sandbox_network network,
                      struct error *error)
{
	struct outcome outcome = {0};
	local_check(invocation->scope, &(struct sandbox_settings){.network = network}, outcome_set,
	            &outcome);
	return outcome_await(&outcome, invocation, error);
}

void check_local_sandboxes(struct findings *findings, struct invocation *invocation)
{
	findings->section = "Local sandboxes";
	struct error error;
	if (!can_start(invocation, SANDBOX_NETWORK_NONE, &error)) {
		findings_add_error(findings, VERDICT_FAILED, &error);
		return;
	}
	findings_add(findings, VERDICT_OK, NULL, "bubblewrap isolates them");
	if (can_start(invocation, SANDBOX_NETWORK_INTERNET, &error))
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
