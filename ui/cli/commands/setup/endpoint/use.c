#include <stdlib.h>

#include "cli/outcome.h"
#include "cli/output.h"
#include "client/endpoints/edit.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	struct outcome outcome = {0};
	endpoints_use(invocation->endpoints, invocation->scope, name, outcome_set, &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	const char *overriding = getenv("DUNEMUX_ENDPOINT");
	if (overriding && *overriding)
		output_message("%s is the default, but DUNEMUX_ENDPOINT is set and comes first",
		               name);
	return true;
}

const struct command command_endpoint_use = {
	.name = "endpoint use",
	.operands = "NAME",
	.summary = "Make an endpoint the default",
	.details = "  dunemux endpoint use prod\n"
		   "  dunemux endpoint use local\n",
	.min_operands = 1,
	.max_operands = 1,
	.manages_endpoints = true,
	.run = run,
};
