#include "cli/outcome.h"
#include "cli/output.h"
#include "client/endpoints/edit.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	struct outcome outcome = {0};
	endpoints_remove(invocation->endpoints, invocation->scope, name, outcome_set, &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_remark("forgot %s; any sandbox that runs there keeps running", name);
	return true;
}

const struct command command_endpoint_rm = {
	.name = "endpoint rm",
	.operands = "NAME",
	.summary = "Forget an endpoint and its key",
	.details = "Its sandboxes are not touched. It needs no passphrase.\n",
	.min_operands = 1,
	.max_operands = 1,
	.manages_endpoints = true,
	.run = run,
};
