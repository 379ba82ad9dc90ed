#include "cli/commands/setup/endpoint/access.h"

#include "cli/output.h"
#include "cli/prompt.h"
#include "client/endpoints/credentials.h"
#include "store/secret.h"

static char *read_piped_key(struct error *error)
{
	struct span pasted = prompt_read_piped(error);
	char *key = pasted.data ? credentials_clean_key(pasted, error) : NULL;
	secret_free((char *)pasted.data);
	return key;
}

bool access_read(struct invocation *invocation, const char *question,
                 struct endpoint_access *access, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	if (!arguments_exclusive(arguments, "key-stdin", "key-command", error))
		return false;
	*access = (struct endpoint_access){
		.key_command = arguments_value(arguments, "key-command"),
		.header_file = arguments_value(arguments, "header-file"),
		.ca_file = arguments_value(arguments, "ca-file"),
		.allow_http = arguments_has(arguments, "allow-http"),
		.untested = arguments_has(arguments, "no-check"),
	};
	bool from_stdin = arguments_has(arguments, "key-stdin");
	bool can_ask = prompt_possible() && prompt_secret_possible();
	if (!from_stdin && (access->key_command || !question || !can_ask))
		return true;

	char *key =
		can_ask ? prompt_secret(question ? question : "Key", error) : read_piped_key(error);
	if (!key)
		return false;
	scope_on_destroy(invocation->scope, secret_free, key);
	access->key = key[0] || from_stdin ? key : NULL;
	return true;
}

void access_report(void *context, const struct error *error, const struct endpoint_record *record)
{
	if (!error)
		output_message("saved %s: %s (%s)", record->name, record->url,
		               record->kind ? record->kind : "not tested");
	outcome_set(context, error);
}
