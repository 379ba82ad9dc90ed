#include "store/secret.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "client/endpoints/credentials.h"
#include "client/endpoints/endpoints.h"
#include "client/endpoints/stored_secrets.h"
#include "proto/network.h"
#include "store/named_secrets.h"

/* For secret_free. */
static char *read_value(const char *name, struct error *error)
{
	bool asks = prompt_possible() && prompt_secret_possible();
	char *typed = asks ? prompt_secret("Its value", error) : NULL;
	struct span given = typed  ? span_of(typed)
	                    : asks ? (struct span){0}
	                           : prompt_read_piped(error);
	char *value = given.data ? credentials_clean_secret(given, name, error) : NULL;
	secret_free((char *)given.data);
	return value;
}

static bool set(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	if (!secret_name_check(name, error))
		return false;
	/* The parser would repeat the extra word in its error. */
	if (invocation->arguments->operand_count > 1) {
		error_set(error, ERROR_USAGE, "other users can read a command's words");
		return error_advise(error, "give the value at the prompt, or on stdin");
	}
	char *value = read_value(name, error);
	if (!value)
		return false;
	struct outcome outcome = {0};
	stored_secret_set(endpoints_keyring(invocation->endpoints), invocation->scope, name, value,
	                  outcome_set, &outcome);
	secret_free(value);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_remark("stored; a sandbox with --secret %s@HOST gets it when it next starts", name);
	return true;
}

static bool list(struct invocation *invocation, struct error *error)
{
	struct strv names = {0};
	if (!named_secrets_list(&names, error))
		return false;
	json_t *array = arguments_has(invocation->arguments, "json") ? json_array() : NULL;
	for (size_t i = 0; i < names.count; i++) {
		if (array)
			json_array_append_new(array, json_pack("{ss}", "name", names.items[i]));
		else
			output_line("%s", names.items[i]);
	}
	if (array)
		output_json(array);
	else if (names.count == 0)
		output_remark("no secrets yet; store one with: dunemux secret set NAME");
	strv_finish(&names);
	return true;
}

static bool forget(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[0];
	return secret_name_check(name, error) && named_secret_remove(name, error);
}

const struct command command_secret_set = {
	.name = "secret set",
	.operands = "NAME",
	.summary = "Store a value for --secret",
	.details = "It is read from a prompt or stdin, and kept encrypted in the key store.\n"
		   "\n"
		   "  dunemux secret set ANTHROPIC_API_KEY\n"
		   "  dunemux new app --secret ANTHROPIC_API_KEY@api.anthropic.com\n",
	.min_operands = 1,
	.max_operands = 2,
	.manages_endpoints = true,
	.run = set,
};

const struct command command_secret_ls = {
	.name = "secret ls",
	.summary = "List the stored secrets' names",
	.flags = listing_flags,
	.manages_endpoints = true,
	.run = list,
};

const struct command command_secret_rm = {
	.name = "secret rm",
	.operands = "NAME",
	.summary = "Remove a stored secret",
	.details = "A running sandbox has the use of it until it stops, or --secret is unset.\n",
	.min_operands = 1,
	.max_operands = 1,
	.manages_endpoints = true,
	.run = forget,
};
