#include "backend/inspect.h"
#include "cli/commands/sharing/port.h"
#include "cli/lookup.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *const *operands = invocation->arguments->operands;
	struct sandbox_ref sandbox;
	int port;
	if (!port_parse(span_of(operands[1]), &port, error))
		return false;
	struct backend *backend = lookup_backend(invocation, operands[0], &sandbox, error);
	if (!backend)
		return false;
	struct outcome outcome = {0};
	backend_unexpose_port(backend, invocation->scope, sandbox.name, port, outcome_set,
	                      &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_unexpose = {
	.name = "unexpose",
	.operands = "SANDBOX PORT",
	.summary = "Take a port's URL away",
	.details = "  dunemux unexpose web 8080\n",
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
