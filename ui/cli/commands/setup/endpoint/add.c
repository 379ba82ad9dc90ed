#include <stdlib.h>

#include "cli/commands/setup/endpoint/access.h"
#include "cli/output.h"
#include "remote/near/command_url.h"

static const struct flag flags[] = {
	{"command", 0, "'PROGRAM ARGS'", "in place of a URL: reach it through this command"},
	ACCESS_FLAGS,
	{0},
};

/* What to try first on it. */
static const char *first_sandbox(const struct invocation *invocation, const char *name)
{
	const struct backend *backend =
		client_endpoint(invocation->client, name, &(struct error){0});
	if (backend_can(backend, HAS_CONTAINERS))
		return "NAME";
	return backend_can(backend, IS_ONE_SANDBOX) ? "default" : "web";
}

static bool run(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	const char *url = invocation->arguments->operands[1];
	const char *command = arguments_value(invocation->arguments, "command");
	if (!url == !command)
		return error_set(error, ERROR_USAGE,
		                 "endpoint add needs either a URL or --command");
	if (command) {
		char *joined = xasprintf(COMMAND_SCHEME "%s", command);
		scope_on_destroy(invocation->scope, free, joined);
		url = joined;
	}
	const char *question =
		command_url_is(url) ? NULL : "Its key (SANDBOX_API_KEY; Enter for none)";
	struct endpoint_access access;
	if (!endpoints_check_new(invocation->endpoints, name, url, error) ||
	    !access_read(invocation, question, &access, error))
		return false;
	struct outcome outcome = {0};
	endpoints_add(invocation->endpoints, invocation->scope, name, url, &access, access_report,
	              &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_remark("next: dunemux new %s@%s, or make it the default: dunemux endpoint use %s",
	              first_sandbox(invocation, name), name, name);
	return true;
}

const struct command command_endpoint_add = {
	.name = "endpoint add",
	.operands = "NAME [URL]",
	.summary = "Test an endpoint, and store it with its key",
	.details =
		"The test starts no container. On a terminal it asks for the key, which is stored\n"
		"encrypted. --header-file, --ca-file and --allow-http are stored with it.\n"
		"\n"
		"  dunemux endpoint add prod sandboxes.example.workers.dev\n"
		"  dunemux endpoint add prod https://example.com/sbx --key-command 'pass sbx'\n"
		"  dunemux endpoint add box ssh://me@box\n"
		"  dunemux endpoint add pods k8s://prod/jobs      (or docker://, podman://)\n"
		"  dunemux endpoint add vm --command 'lxc exec vm --'\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 2,
	.manages_endpoints = true,
	.run = run,
};
