#include "cli/commands/setup/endpoint/access.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *name = arguments->operands[0];
	bool changes_other = arguments_has(arguments, "header-file") ||
	                     arguments_has(arguments, "ca-file") ||
	                     arguments_has(arguments, "allow-http");
	struct endpoint_access access;
	if (!endpoints_find_stored(invocation->endpoints, name, error) ||
	    !access_read(invocation, changes_other ? NULL : "Its new key", &access, error))
		return false;
	if (!access.key && !access.key_command && !changes_other) {
		error_set(error, ERROR_USAGE, "no key was given");
		return error_advise(error, "give one with --key-stdin or --key-command");
	}
	struct outcome outcome = {0};
	endpoints_change_access(invocation->endpoints, invocation->scope, name, &access,
	                        access_report, &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_endpoint_key = {
	.name = "endpoint key",
	.operands = "NAME",
	.summary = "Give a stored endpoint a new key",
	.details =
		"The old key stays unless the new one works. With --header-file or --ca-file and\n"
		"no key flag, it changes only those.\n"
		"\n"
		"  dunemux endpoint key prod\n"
		"  dunemux endpoint key prod --key-stdin < key.txt\n",
	.flags = (const struct flag[]){ACCESS_FLAGS, {0}},
	.min_operands = 1,
	.max_operands = 1,
	.manages_endpoints = true,
	.run = run,
};
