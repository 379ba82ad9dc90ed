#include "cli/commands/setup/endpoint/access.h"
#include "cli/output.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	const char *url = invocation->arguments->operands[1];
	struct endpoint_access access;
	if (!endpoints_check_new(invocation->endpoints, name, url, error) ||
	    !access_read(invocation, "Its key (SANDBOX_API_KEY; Enter for none)", &access, error))
		return false;
	struct outcome outcome = {0};
	endpoints_add(invocation->endpoints, invocation->scope, name, url, &access, access_report,
	              &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_remark("next: dunemux new web@%s, or make it the default: dunemux endpoint use %s",
	              name, name);
	return true;
}

const struct command command_endpoint_add = {
	.name = "endpoint add",
	.operands = "NAME URL",
	.summary = "Test an endpoint, and store it with its key",
	.details =
		"The test starts no container. On a terminal it asks for the key, which is stored\n"
		"encrypted. --header-file, --ca-file and --allow-http are stored with it.\n"
		"\n"
		"  dunemux endpoint add prod sandboxes.example.workers.dev\n"
		"  dunemux endpoint add prod https://example.com/sbx --key-command 'pass sbx'\n",
	.flags = access_flags,
	.min_operands = 2,
	.max_operands = 2,
	.manages_endpoints = true,
	.run = run,
};
